#pragma once

#include <functional>
#include <memory>
#include <string>

#include "actors/memory_pool.h"
#include "actors/study_order.h"
#include "ensig/application/job.h"
#include "ensig/study/study.h"
#include "ensig/v1/events.pb.h"

namespace ensig {

// The actor system, behind an interface that is free of CAF. Safe to call from any thread.
class Engine {
 public:
  explicit Engine(const Budget& budget);
  // Every study must have published its End, and every Stream() must have returned.
  ~Engine();

  const Budget& budget() const { return budget_; }

  const MemoryPool& memory() const { return memory_; }

  // Queues a study. Calling the result cancels it.
  std::function<void()> StartStudy(const StudyOrder& order);

  struct Client {
    // May block; false if the client has gone.
    std::function<bool(const google::protobuf::Message&)> write;
    std::function<bool()> gone;
  };

  // Runs a job to its end, only a few tasks ahead of what the client has taken. A job that
  // needs `memory_bytes` queues for them with the studies.
  absl::Status Stream(const std::shared_ptr<Job>& job, const Client& client,
                      int64_t memory_bytes = 0);

 private:
  struct Actors;

  Budget budget_;
  MemoryPool memory_;
  std::unique_ptr<Actors> actors_;
};

}  // namespace ensig
