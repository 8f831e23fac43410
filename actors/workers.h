#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>

#include "actors/caf.h"
#include "ensig/runtime/context.h"
#include "ensig/runtime/status.h"

// Heavy work runs on detached workers that take one task at a time from a dispatcher, so control
// messages never wait behind it. Each free worker goes to the client that has the fewest. While
// long tasks hold them all, a client that has none gets a spare one.
namespace ensig {

struct Submit {
  int64_t client = 0;
  int64_t priority = 0;  // Among one client's tasks; the lowest goes first.
  std::function<void()> task;
};

// Drops the client's waiting tasks, and calls `done` once none is running.
struct Drain {
  int64_t client = 0;
  std::function<void()> done;
};

struct LookAgain {};

struct WorkerFree {
  int worker = 0;
  int64_t client = 0;
};

}  // namespace ensig

ENSIG_LOCAL_MESSAGE(Submit)
ENSIG_LOCAL_MESSAGE(Drain)
ENSIG_LOCAL_MESSAGE(LookAgain)
ENSIG_LOCAL_MESSAGE(WorkerFree)

namespace ensig {

using Dispatcher = Accepts<Submit, Drain, WorkerFree, LookAgain>;

// The workers end with it.
Dispatcher SpawnDispatcher(caf::actor_system& system, int threads);

// One study's or stream's share of the workers. Copies are handles to the same share.
class WorkShare {
 public:
  WorkShare(Dispatcher dispatcher, int threads);

  int threads() const { return threads_; }

  // Runs `work` on a worker, and sends its value to `receiver`, or its error to `on_error`. An
  // exception counts as an error, so that a failing study harms no other. After Stop(), neither
  // is sent.
  template <typename Handle, typename Work>
  void Offload(int64_t priority, Handle receiver, std::function<void(absl::Status)> on_error,
               Work work) const {
    Run(priority, std::move(on_error),
        [receiver = std::move(receiver),
         work = std::move(work)](const Context& context) -> absl::Status {
          ENSIG_ASSIGN_OR_RETURN(auto message, work(context));
          if (!context.stopped()) Send(receiver, std::move(message));
          return absl::OkStatus();
        });
  }

  // Stops the work, and calls `done` when the last task has returned.
  void Stop(std::function<void()> done) const;

 private:
  void Run(int64_t priority, std::function<void(absl::Status)> on_error,
           std::function<absl::Status(const Context&)> work) const;
  void ParallelFor(int64_t count, Context::Body body) const;

  Dispatcher dispatcher_;
  int threads_;
  int64_t client_;
  mutable std::stop_source stop_;
};

}  // namespace ensig
