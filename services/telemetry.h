#pragma once

#include <array>
#include <map>
#include <mutex>
#include <span>
#include <string>

#include "absl/status/status.h"

namespace ensig {

// A server's request log and its Prometheus metrics. Neither holds any part of a request, or of
// an error's message, since those may quote a sequence. Safe to call from any thread.
class Telemetry {
 public:
  struct Request {
    std::string method;
    std::string caller;
    std::string peer;
    absl::StatusCode code = absl::StatusCode::kOk;
    double seconds = 0;
  };

  struct Gauge {
    const char* name;
    const char* help;
    int64_t value;
  };

  // Writes one JSON line to standard error, unless its reader has fallen behind.
  void Record(const Request& request);
  // In the text exposition format.
  std::string Metrics(std::span<const Gauge> gauges) const;

 private:
  static constexpr std::array kBounds = {0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0, 60.0, 600.0};

  struct Method {
    std::map<absl::StatusCode, int64_t> calls;
    std::array<int64_t, kBounds.size()> within{};
    double seconds = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::string, Method> methods_;
  int64_t dropped_lines_ = 0;
};

}  // namespace ensig
