#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "services/server.h"

namespace ensig {

// /metrics, /healthz, /readyz and GA4GH's /service-info, on a port of their own. They say nothing
// about any caller, and so need no credentials.
class HttpPages {
 public:
  static absl::StatusOr<std::unique_ptr<HttpPages>> Start(const ServerOptions& options,
                                                          std::function<std::string()> metrics,
                                                          std::function<bool()> ready);

  virtual ~HttpPages() = default;
  virtual int port() const = 0;
};

// Asks the /readyz at HOST:PORT.
absl::Status CheckReady(const std::string& address);

}  // namespace ensig
