#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <stop_token>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace ensig {

// What a long call borrows from its caller: a signal to stop, and other cores. The library starts
// no threads, so a default Context runs everything on the calling one.
class Context {
 public:
  using Body = absl::FunctionRef<void(int64_t)>;
  // Calls the body once for each index in [0, count), on any threads, and returns after them all.
  using ParallelFor = std::function<void(int64_t count, Body)>;

  Context() = default;
  Context(std::stop_token stop, ParallelFor parallel_for)
      : stop_(std::move(stop)), parallel_for_(std::move(parallel_for)) {}

  bool stopped() const { return stop_.stop_requested(); }
  absl::Status Check() const {
    return stopped() ? absl::CancelledError("cancelled") : absl::OkStatus();
  }

  // The same signal without the other cores, and so one that may be kept beyond the call.
  Context Alone() const { return {stop_, nullptr}; }

  // After a stop the remaining indices are skipped, so Check() before trusting the output.
  void ForEach(int64_t count, Body body) const {
    const auto unless_stopped = [&](int64_t index) {
      if (!stopped()) body(index);
    };
    if (parallel_for_ && count > 1) {
      parallel_for_(count, unless_stopped);
    } else {
      for (int64_t index = 0; index < count; ++index) unless_stopped(index);
    }
  }

  // ForEach over [begin, end) ranges of `grain` indices, which do not depend on the thread count.
  void ForRanges(int64_t count, int64_t grain,
                 absl::FunctionRef<void(int64_t begin, int64_t end)> body) const {
    ForEach((count + grain - 1) / grain,
            [&](int64_t range) { body(range * grain, std::min(count, (range + 1) * grain)); });
  }

 private:
  std::stop_token stop_;
  ParallelFor parallel_for_;
};

}  // namespace ensig
