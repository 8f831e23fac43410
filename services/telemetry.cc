#include "services/telemetry.h"

#include <poll.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "absl/time/clock.h"
#include "fmt/format.h"

namespace ensig {

void Telemetry::Record(const Request& request) {
  constexpr size_t kLongestName = 200;
  const nlohmann::ordered_json entry = {
      {"time", absl::FormatTime("%FT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone())},
      {"method", request.method},
      {"caller", request.caller.substr(0, kLongestName)},
      {"peer", request.peer},
      {"status", absl::StatusCodeToString(request.code)},
      {"ms", std::round(request.seconds * 1e5) / 100}};
  const std::string line =
      entry.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
  const std::scoped_lock lock(mutex_);
  pollfd log{.fd = STDERR_FILENO, .events = POLLOUT};
  if (poll(&log, 1, 0) != 1 || write(log.fd, line.data(), line.size()) < 0) ++dropped_lines_;
  Method& method = methods_[request.method];
  ++method.calls[request.code];
  method.seconds += request.seconds;
  for (size_t at = 0; at < kBounds.size(); ++at)
    method.within[at] += request.seconds <= kBounds[at] ? 1 : 0;
}

std::string Telemetry::Metrics(std::span<const Gauge> gauges) const {
  std::string text;
  const auto out = std::back_inserter(text);
  const auto declare = [&](std::string_view name, std::string_view type, std::string_view help) {
    fmt::format_to(out, "# HELP ensig_{0} {2}\n# TYPE ensig_{0} {1}\n", name, type, help);
  };
  for (const Gauge& gauge : gauges) {
    declare(gauge.name, "gauge", gauge.help);
    fmt::format_to(out, "ensig_{} {}\n", gauge.name, gauge.value);
  }
  const std::scoped_lock lock(mutex_);
  declare("dropped_log_lines_total", "counter", "Log lines that standard error would not take.");
  fmt::format_to(out, "ensig_dropped_log_lines_total {}\n", dropped_lines_);
  declare("requests_total", "counter", "Finished calls.");
  for (const auto& [name, method] : methods_) {
    for (const auto& [code, count] : method.calls) {
      fmt::format_to(out, "ensig_requests_total{{method=\"{}\",status=\"{}\"}} {}\n", name,
                     absl::StatusCodeToString(code), count);
    }
  }
  declare("request_seconds", "histogram", "How long calls took.");
  for (const auto& [name, method] : methods_) {
    int64_t count = 0;
    for (const auto& [code, calls] : method.calls) count += calls;
    constexpr std::string_view kBucket =
        "ensig_request_seconds_bucket{{method=\"{}\",le=\"{}\"}} {}\n";
    for (size_t at = 0; at < kBounds.size(); ++at)
      fmt::format_to(out, kBucket, name, kBounds[at], method.within[at]);
    fmt::format_to(out, kBucket, name, "+Inf", count);
    fmt::format_to(out, "ensig_request_seconds_sum{{method=\"{}\"}} {}\n", name, method.seconds);
    fmt::format_to(out, "ensig_request_seconds_count{{method=\"{}\"}} {}\n", name, count);
  }
  return text;
}

}  // namespace ensig
