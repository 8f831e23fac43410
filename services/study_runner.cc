#include "services/study_runner.h"

#include <google/protobuf/util/message_differencer.h>

#include <algorithm>

#include "absl/random/random.h"
#include "absl/time/clock.h"
#include "ensig/report/folder.h"
#include "ensig/runtime/status.h"
#include "ensig/study/request_files.h"
#include "ensig/study/spec.h"

namespace ensig {
namespace {

double Now() { return absl::ToDoubleSeconds(absl::Now() - absl::UnixEpoch()); }

absl::Status Stopping() {
  return absl::UnavailableError("the service is stopping; the study resumes when it is back");
}

void Fail(const absl::Status& status, v1::End& end) {
  end.Clear();
  end.set_code(static_cast<int>(status.code()));
  end.set_message(std::string(status.message()));
}

}  // namespace

absl::Status StudyRunner::ResumeAll() {
  ENSIG_ASSIGN_OR_RETURN(std::vector<StudyStore::Unfinished> all, store_.AllUnfinished());
  for (auto& [owner, study, plan] : all) {
    const absl::Status found = locator_.Relocate(plan);
    const std::scoped_lock lock(mutex_);
    ENSIG_RETURN_IF_ERROR(
        Start(owner, study, found.ok() ? absl::StatusOr<v1::StudySpec>(plan) : found));
  }
  return absl::OkStatus();
}

void StudyRunner::Suspend() {
  std::unique_lock lock(mutex_);
  suspended_ = true;
  const auto runs = runs_;
  for (const auto& [id, run] : runs) {
    if (!run->stopped) run->cancel();
  }
  for (const auto& [id, run] : runs)
    run->changed.wait(lock, [&stopped = run->stopped] { return stopped; });
}

int64_t StudyRunner::running() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::count_if(runs_, [](const auto& entry) { return !entry.second->stopped; });
}

absl::Status StudyRunner::CheckQueue(const std::string& owner) const {
  const auto own =
      std::ranges::count_if(runs_, [&](const auto& entry) { return entry.second->owner == owner; });
  if (own < limits_.studies && std::ssize(runs_) < int64_t{4} * limits_.studies)
    return absl::OkStatus();
  return absl::ResourceExhaustedError(
      fmt::format("the queue is full: a caller may have {} unfinished studies, and all together {}",
                  limits_.studies, 4 * limits_.studies));
}

absl::StatusOr<v1::Study> StudyRunner::Create(const std::string& owner, v1::StudySpec spec,
                                              const std::string& request_id) {
  ENSIG_ASSIGN_OR_RETURN(spec, ResolveSpec(std::move(spec)));
  v1::Study study;
  *study.mutable_spec() = WithoutPaths(spec);
  const std::scoped_lock lock(mutex_);
  if (suspended_) return Stopping();
  ENSIG_ASSIGN_OR_RETURN(const std::vector<v1::Study> earlier, store_.OfRequest(owner, request_id));
  if (earlier.empty()) {
    ENSIG_RETURN_IF_ERROR(CheckQueue(owner));
    study.set_id(fmt::format("{:013x}{:04x}", absl::ToUnixMicros(absl::Now()),
                             absl::Uniform<uint16_t>(absl::BitGen())));
    study.set_request_id(request_id);
    study.set_created(Now());
    for (const std::string& file : PlannedFiles(spec)) study.add_planned_files(file);
    ENSIG_RETURN_IF_ERROR(store_.Add(owner, study, locator_.PlanOf(spec)));
  } else if (google::protobuf::util::MessageDifferencer::Equals(earlier[0].spec(), study.spec())) {
    study = earlier[0];
  } else {
    return InField("request_id",
                   absl::AlreadyExistsError("request_id was already used for another spec"));
  }
  if (!study.has_end() && !runs_.contains(study.id()))
    ENSIG_RETURN_IF_ERROR(Start(owner, study, spec));
  return study;
}

absl::Status StudyRunner::Start(const std::string& owner, const v1::Study& study,
                                const absl::StatusOr<v1::StudySpec>& located) {
  const auto run = std::make_shared<Run>();
  run->owner = owner;
  run->study = study;
  ENSIG_ASSIGN_OR_RETURN(run->events, store_.Reopen(study.id()));
  if (!located.ok()) {
    v1::Event event;
    event.set_number(run->events + 1);
    Fail(located.status(), *event.mutable_end());
    *run->study.mutable_end() = event.end();
    return store_.End(run->study, event);
  }
  const std::filesystem::path folder = state_.drafts() / study.id();
  std::error_code fails_later;
  std::filesystem::create_directory(folder, fails_later);
  run->cancel = engine_.StartStudy({
      .spec = *located,
      .folder = folder,
      .read_checkpoints = std::bind_front(&StudyStore::ReadCheckpoints, &store_, study.id()),
      .publish =
          [this, run](std::optional<v1::Event> event, CheckpointPointer checkpoint) {
            return Publish(*run, std::move(event), std::move(checkpoint));
          },
      .keep_results =
          [this, folder, id = study.id()](const v1::End& end) {
            for (const std::string& name : end.files())
              ENSIG_RETURN_IF_ERROR(store_.KeepResult(id, folder / name));
            return absl::OkStatus();
          },
  });
  runs_[study.id()] = run;
  return absl::OkStatus();
}

absl::Status StudyRunner::Publish(Run& run, std::optional<v1::Event> event,
                                  CheckpointPointer checkpoint) {
  if (checkpoint) run.unsaved.push_back(std::move(checkpoint));
  if (!event) return absl::OkStatus();
  event->set_number(run.events + 1);
  event->set_seconds(Now() - run.study.created());
  if (event->has_end()) {
    End(run, *std::move(event));
    return absl::OkStatus();
  }
  ENSIG_RETURN_IF_ERROR(store_.Append(run.study.id(), *event, std::exchange(run.unsaved, {})));
  const std::scoped_lock lock(mutex_);
  ++run.events;
  run.changed.notify_all();
  return absl::OkStatus();
}

void StudyRunner::End(Run& run, v1::Event event) {
  std::error_code ignored;
  std::filesystem::remove_all(state_.drafts() / run.study.id(), ignored);
  std::unique_lock lock(mutex_);
  const bool resumes =
      !run.cancelled && event.end().code() == static_cast<int>(absl::StatusCode::kCancelled);
  lock.unlock();
  v1::Study study = run.study;
  *study.mutable_end() = event.end();
  const absl::Status saved = resumes ? absl::OkStatus() : store_.End(study, event);
  lock.lock();
  if (saved.ok()) {
    runs_.erase(study.id());
  } else {
    if (event.end().code() == 0) Fail(saved, *event.mutable_end());
    run.unsaved_end = std::move(event);
  }
  run.cancel = nullptr;
  run.stopped = true;
  run.changed.notify_all();
}

std::shared_ptr<StudyRunner::Run> StudyRunner::Find(const std::string& id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = runs_.find(id);
  return found == runs_.end() ? nullptr : found->second;
}

absl::StatusOr<v1::Study> StudyRunner::Get(const std::string& owner, const std::string& id) const {
  absl::StatusOr<v1::Study> study = store_.Get(owner, id);
  if (!study.ok()) return InField("id", study.status());
  const std::shared_ptr<Run> run = Find(id);
  const std::scoped_lock lock(mutex_);
  if (run && run->unsaved_end) *study->mutable_end() = run->unsaved_end->end();
  return study;
}

absl::Status StudyRunner::Watch(const std::string& owner, const std::string& id, int64_t after,
                                absl::FunctionRef<bool(v1::Event&)> take,
                                absl::FunctionRef<bool()> gone) const {
  ENSIG_RETURN_IF_ERROR(Get(owner, id).status());
  const std::shared_ptr<Run> run = Find(id);
  for (bool stopped = run == nullptr; !gone();) {
    ENSIG_ASSIGN_OR_RETURN(std::vector<v1::Event> events, store_.EventsAfter(id, after));
    if (stopped && events.empty()) {
      if (!run || !run->unsaved_end || run->unsaved_end->number() <= after) {
        ENSIG_ASSIGN_OR_RETURN(const v1::Study study, Get(owner, id));
        return study.has_end() ? absl::OkStatus() : Stopping();
      }
      events.push_back(*run->unsaved_end);
    }
    for (v1::Event& event : events) {
      after = event.number();
      const bool is_last = event.has_end();
      if (!take(event)) return absl::CancelledError("the watcher has gone");
      if (is_last) return absl::OkStatus();
    }
    if (stopped) continue;
    std::unique_lock lock(mutex_);
    run->changed.wait_for(lock, std::chrono::milliseconds(250),
                          [&] { return run->stopped || run->events > after; });
    stopped = run->stopped;
  }
  return absl::CancelledError("the watcher has gone");
}

absl::Status StudyRunner::Cancel(const std::string& owner, const std::string& id) {
  ENSIG_RETURN_IF_ERROR(Get(owner, id).status());
  if (const std::shared_ptr<Run> run = Find(id)) {
    std::unique_lock lock(mutex_);
    run->cancelled = true;
    if (!run->stopped) run->cancel();
    run->changed.wait(lock, [&] { return run->stopped; });
  }
  ENSIG_ASSIGN_OR_RETURN(const v1::Study study, Get(owner, id));
  return study.has_end() ? absl::OkStatus() : Stopping();
}

absl::Status StudyRunner::Delete(const std::string& owner, const std::string& id) {
  ENSIG_RETURN_IF_ERROR(Cancel(owner, id));
  ENSIG_RETURN_IF_ERROR(store_.Remove(id));
  const std::scoped_lock lock(mutex_);
  runs_.erase(id);
  return absl::OkStatus();
}

}  // namespace ensig
