#include "actors/streaming.h"

#include <chrono>
#include <map>

#include "caf/after.hpp"

namespace ensig {

struct TaskRead {
  Job::Task task;
};
struct TaskAnswered {
  int64_t index = 0;
  Responses responses;
};
struct StreamFailed {
  int64_t index = 0;
  absl::Status status;
};

}  // namespace ensig

ENSIG_LOCAL_MESSAGE(TaskRead)
ENSIG_LOCAL_MESSAGE(TaskAnswered)
ENSIG_LOCAL_MESSAGE(StreamFailed)

namespace ensig {
namespace {

// The calling thread acts as the stream's actor, so that a client that reads slowly blocks only
// that thread. A task holds its credit until its responses are written.
class StreamActor {
 public:
  StreamActor(caf::actor_system& system, WorkShare workers, std::shared_ptr<Job> job)
      : self_(system), workers_(std::move(workers)), job_(std::move(job)) {}

  absl::Status Run(const Engine::Client& client) {
    while (!ended_ || written_ < read_) {
      if (!ended_ && !reading_ && read_ - written_ < int64_t{2} * workers_.threads() + 1) Read();
      Receive();
      if (client.gone()) return absl::CancelledError("the client has gone");
      for (auto next = answers_.find(written_); next != answers_.end();
           next = answers_.find(++written_)) {
        ENSIG_ASSIGN_OR_RETURN(const Responses responses,
                               std::move(answers_.extract(next).mapped()));
        for (const auto& response : responses) {
          job_->InOrder(*response);
          if (!client.write(*response)) return absl::CancelledError("the client has gone");
        }
      }
    }
    return absl::OkStatus();
  }

 private:
  template <typename Work>
  void Offload(int64_t index, Work work) {
    const auto self = caf::actor_cast<caf::actor>(self_);
    workers_.Offload(
        index, self,
        [self, index](absl::Status status) { Send(self, StreamFailed{index, std::move(status)}); },
        std::move(work));
  }

  void Read() {
    reading_ = true;
    Offload(read_, [job = job_](const Context& context) -> absl::StatusOr<TaskRead> {
      ENSIG_ASSIGN_OR_RETURN(Job::Task task, job->Next(context));
      return TaskRead{std::move(task)};
    });
  }

  void Receive() {
    self_->receive(
        [this](TaskRead& read) {
          reading_ = false;
          ended_ = ended_ || !read.task;
          if (ended_) return;
          const int64_t index = read_++;
          Offload(index,
                  [job = job_, index, task = std::move(read.task)](
                      const Context& context) -> absl::StatusOr<TaskAnswered> {
                    ENSIG_ASSIGN_OR_RETURN(Responses responses, task(context));
                    return TaskAnswered{index, std::move(responses)};
                  });
        },
        [this](TaskAnswered& answered) {
          answers_.emplace(answered.index, std::move(answered.responses));
        },
        // An error takes its turn, so the output before it does not depend on timing.
        [this](const StreamFailed& failed) {
          answers_.emplace(failed.index, failed.status);
          read_ = std::max(read_, failed.index + 1);
          ended_ = true;
        },
        caf::after(std::chrono::milliseconds(50)) >> [] {});
  }

  caf::scoped_actor self_;
  WorkShare workers_;
  std::shared_ptr<Job> job_;
  std::map<int64_t, absl::StatusOr<Responses>> answers_;
  int64_t read_ = 0;
  int64_t written_ = 0;
  bool reading_ = false;
  bool ended_ = false;
};

}  // namespace

absl::Status StreamJob(caf::actor_system& system, const WorkShare& workers,
                       const std::shared_ptr<Job>& job, const Engine::Client& client) {
  absl::Status status = StreamActor(system, workers, job).Run(client);
  workers.Stop([] {});
  return status;
}

}  // namespace ensig
