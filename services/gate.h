#pragma once

#include <google/protobuf/descriptor.h>
#include <grpcpp/server_context.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <set>

#include "absl/functional/function_ref.h"
#include "services/access.h"
#include "services/telemetry.h"

namespace ensig {

// One call in progress.
class Caller {
 public:
  Caller(grpc::ServerContext& call, std::string name) : call_(call), name_(std::move(name)) {}

  const std::string& name() const { return name_; }
  bool gone() const { return call_.IsCancelled(); }

  // Makes a read or a write that waits for the client, and returns its result.
  bool Await(absl::FunctionRef<bool()> transfer);

 private:
  friend class Gate;
  using Clock = std::chrono::steady_clock;

  grpc::ServerContext& call_;
  std::string name_;
  std::atomic<Clock::time_point> waiting_since_ = Clock::time_point::max();
};

// What every call passes through: it identifies the caller, bounds the open calls, turns errors
// into statuses that name their field, and records the outcome. Safe to call from any thread.
class Gate {
 public:
  using Handler = absl::FunctionRef<absl::Status(Caller&)>;
  // A draining server takes no new work, but lets clients collect what they have started.
  enum Kind : uint8_t { kNewWork, kFollowUp };

  // `telemetry` may be null.
  Gate(const Access& access, Telemetry* telemetry, const ServerLimits& limits)
      : access_(access), telemetry_(telemetry), limits_(limits) {}

  template <typename Request>
  grpc::Status Serve(grpc::ServerContext* call, Kind kind, Handler handler) {
    return Serve(*call, *Request::descriptor(), kind, handler);
  }

  void Drain() { draining_ = true; }
  bool draining() const { return draining_; }
  int64_t open_calls() const;
  // Cancels the calls that have waited too long for their clients.
  void CutStalled();

 private:
  grpc::Status Serve(grpc::ServerContext& call, const google::protobuf::Descriptor& request,
                     Kind kind, Handler handler);
  absl::Status Admit(Caller& caller, Kind kind, Handler handler);

  const Access& access_;
  Telemetry* telemetry_;
  ServerLimits limits_;
  std::atomic<bool> draining_ = false;
  mutable std::mutex mutex_;
  std::set<Caller*> callers_;
};

}  // namespace ensig
