#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace grpc {
class Channel;
}

namespace ensig {

// What one caller may use. All callers together may have four times the studies and calls.
struct ServerLimits {
  int64_t upload_bytes = int64_t{32} << 30;
  int64_t quota_bytes = int64_t{256} << 30;
  int64_t decompressed_bytes = int64_t{128} << 30;
  int studies = 256;  // Unfinished ones.
  int calls = 256;
  int stall_seconds = 600;  // How long a stream waits for its client.
};

struct ServerOptions {
  using Offers = std::map<std::string, std::string>;  // Paths by name.

  // HOST:PORT, where port 0 picks a free one. If empty, the service opens no port, serves only its
  // own process, reads any path, and resumes a study only when its request is repeated.
  std::string listen;
  // If empty, a temporary folder.
  std::string state;
  // By default, what the machine allows.
  std::optional<int> threads;
  std::optional<int64_t> memory_bytes;

  // Files.
  std::string tls_certificate;
  std::string tls_key;
  std::string client_ca;
  std::string tokens;
  bool behind_proxy = false;

  std::string data_root;
  Offers genomes;
  Offers models;
  ServerLimits limits;
  int grace_seconds = 10;

  // HOST:PORT for metrics, probes and service-info; none if empty.
  std::string http;
  std::string service_id = "ensig";
  std::string organization = "unnamed";
  std::string organization_url = "about:blank";
};

// The whole service. Destroying it suspends the studies that are still running.
class Server {
 public:
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);

  virtual ~Server() = default;

  // HOST:PORT. The second is empty if there is none.
  virtual std::string address() const = 0;
  virtual std::string http_address() const = 0;
  virtual std::shared_ptr<grpc::Channel> InProcessChannel() = 0;
  // Refuses new work, and waits for what is running until the grace period is over.
  virtual void Drain() = 0;
  // For a process that must exit without waiting for the server.
  virtual void RemoveTemporaryState() const = 0;
};

}  // namespace ensig
