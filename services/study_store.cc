#include "services/study_store.h"

#include <google/protobuf/util/message_differencer.h>

#include <fstream>
#include <utility>

#include "absl/random/random.h"
#include "absl/time/clock.h"
#include "ensig/report/folder.h"
#include "ensig/study/request_files.h"
#include "ensig/study/spec.h"
#include "ensig/text/line_reader.h"
#include "ensig/text/output_file.h"

namespace ensig {
namespace {

constexpr const char* kRecordFile = "study.pb";

}  // namespace

StudyLog::StudyLog(v1::Study study, std::filesystem::path folder) : folder_(std::move(folder)) {
  *record_.mutable_study() = std::move(study);
}

absl::StatusOr<std::shared_ptr<StudyLog>> StudyLog::Load(const std::filesystem::path& folder) {
  auto log = std::make_shared<StudyLog>(v1::Study(), folder);
  std::ifstream file(folder / kRecordFile, std::ios::binary);
  if (!file || !log->record_.ParseFromIstream(&file) || !log->record_.study().has_end()) {
    return absl::NotFoundError("the study never ended");
  }
  return log;
}

v1::Study StudyLog::Snapshot() const {
  const std::scoped_lock lock(mutex_);
  return record_.study();
}

void StudyLog::Start(Engine& engine, const v1::StudySpec& located) {
  const std::scoped_lock lock(mutex_);
  cancel_ =
      engine.StartStudy(located, results(), [this](v1::Event event) { Publish(std::move(event)); });
}

void StudyLog::Publish(v1::Event event) {
  const std::scoped_lock lock(mutex_);
  event.set_number(record_.events_size() + 1);
  event.set_seconds(
      std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count());
  v1::Event& added = *record_.add_events() = std::move(event);
  if (added.has_end()) {
    cancel_ = nullptr;
    *record_.mutable_study()->mutable_end() = added.end();
    if (const absl::Status saved = WriteFile(folder_ / kRecordFile, record_.SerializeAsString());
        !saved.ok() && added.end().code() == 0) {
      added.mutable_end()->set_code(static_cast<int>(saved.code()));
      added.mutable_end()->set_message(std::string(saved.message()));
      added.mutable_end()->clear_files();
      *record_.mutable_study()->mutable_end() = added.end();
    }
    std::error_code ignored;
    if (added.end().code() != 0) std::filesystem::remove_all(results(), ignored);
  }
  changed_.notify_all();
}

void StudyLog::Cancel() {
  std::unique_lock lock(mutex_);
  if (cancel_) cancel_();
  changed_.wait(lock, [&] { return record_.study().has_end(); });
}

void StudyLog::Remove() {
  Cancel();
  std::filesystem::remove(folder_ / kRecordFile);
  std::filesystem::remove_all(folder_);
}

std::vector<v1::Event> StudyLog::EventsAfter(int64_t after, bool& ended) const {
  constexpr int64_t kMost = 256;
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::chrono::milliseconds(100),
                    [&] { return record_.events_size() > after || record_.study().has_end(); });
  const int64_t first = std::min<int64_t>(after, record_.events_size());
  const int64_t last = std::min<int64_t>(first + kMost, record_.events_size());
  ended = record_.study().has_end() && last == record_.events_size();
  return {record_.events().begin() + first, record_.events().begin() + last};
}

StudyStore::StudyStore(std::filesystem::path folder, Engine& engine)
    : folder_(std::move(folder)), engine_(engine) {
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    const auto log = StudyLog::Load(entry.path());
    if (!log.ok()) continue;
    const v1::Study study = (*log)->Snapshot();
    studies_[study.id()] = *log;
    if (!study.request_id().empty()) id_of_request_[study.request_id()] = study.id();
  }
}

absl::StatusOr<std::shared_ptr<StudyLog>> StudyStore::Create(const v1::StudySpec& spec,
                                                             const std::string& request_id) {
  ENSIG_RETURN_IF_ERROR(CheckRange("the length of request_id", request_id.size(), 0U, 200U));
  ENSIG_ASSIGN_OR_RETURN(const v1::StudySpec resolved, ResolveSpec(spec));
  v1::Study study;
  *study.mutable_spec() = WithoutPaths(resolved);
  const std::scoped_lock lock(mutex_);
  if (closed_) return absl::UnavailableError("the service is shutting down");
  if (const auto earlier = id_of_request_.find(request_id); earlier != id_of_request_.end()) {
    const std::shared_ptr<StudyLog>& log = studies_.at(earlier->second);
    if (google::protobuf::util::MessageDifferencer::Equals(log->Snapshot().spec(), study.spec())) {
      return log;
    }
    return absl::AlreadyExistsError("request_id was already used for another spec");
  }
  const absl::Time now = absl::Now();
  study.set_id(fmt::format("{:013x}{:04x}", absl::ToUnixMicros(now),
                           absl::Uniform<uint16_t>(absl::BitGen())));
  study.set_request_id(request_id);
  study.set_created(absl::ToDoubleSeconds(now - absl::UnixEpoch()));
  for (const std::string& file : PlannedFiles(resolved)) study.add_planned_files(file);
  auto log = std::make_shared<StudyLog>(study, folder_ / study.id());
  std::filesystem::create_directories(log->results());
  studies_[study.id()] = log;
  if (!request_id.empty()) id_of_request_[request_id] = study.id();
  log->Start(engine_, resolved);
  return log;
}

absl::StatusOr<std::shared_ptr<StudyLog>> StudyStore::Find(const std::string& id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = studies_.find(id);
  if (found == studies_.end()) {
    return absl::NotFoundError(fmt::format("no study has the id {}", Quoted(id)));
  }
  return found->second;
}

absl::StatusOr<std::filesystem::path> StudyStore::FindResult(const std::string& id,
                                                             const std::string& name) const {
  ENSIG_ASSIGN_OR_RETURN(const std::shared_ptr<StudyLog> log, Find(id));
  const v1::Study study = log->Snapshot();
  if (!study.has_end()) return absl::FailedPreconditionError("the study is still running");
  if (std::ranges::count(study.end().files(), name) == 0) {
    return absl::NotFoundError(fmt::format("the study has no result {}", Quoted(name)));
  }
  return log->results() / name;
}

std::vector<v1::Study> StudyStore::List(const std::string& after, int count) const {
  const std::scoped_lock lock(mutex_);
  std::vector<v1::Study> page;
  for (auto at = studies_.upper_bound(after); at != studies_.end() && std::ssize(page) < count;
       ++at) {
    page.push_back(at->second->Snapshot());
  }
  return page;
}

absl::Status StudyStore::Delete(const std::string& id) {
  ENSIG_ASSIGN_OR_RETURN(const std::shared_ptr<StudyLog> log, Find(id));
  log->Remove();
  const std::scoped_lock lock(mutex_);
  if (studies_.erase(id) > 0) id_of_request_.erase(log->Snapshot().request_id());
  return absl::OkStatus();
}

void StudyStore::Close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  for (const auto& [id, log] : studies_) log->Cancel();
}

}  // namespace ensig
