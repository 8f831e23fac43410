#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace grpc {
class Channel;
}

namespace ensig {

struct ServerOptions {
  // HOST:PORT on loopback, where port 0 picks a free one. If empty, the server opens no port,
  // serves only its own process, and accepts files by path.
  std::string listen;
  // If empty, a temporary folder.
  std::string state;
  // By default, what the machine allows.
  std::optional<int> threads;
  std::optional<int64_t> memory_bytes;
};

// The whole service. Destroying it cancels the studies that are still running.
class Server {
 public:
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);
  virtual ~Server() = default;

  // HOST:PORT
  virtual std::string address() const = 0;
  virtual std::shared_ptr<grpc::Channel> InProcessChannel() = 0;

  // For a process that must exit without waiting for the server.
  virtual void RemoveTemporaryState() const = 0;
};

}  // namespace ensig
