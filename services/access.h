#pragma once

#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "services/server.h"

namespace grpc {
class ServerContext;
class ServerCredentials;
}  // namespace grpc

namespace ensig {

// How a server is reached, and who a caller is.
class Access {
 public:
  // Refuses options that would open an unprotected server to other machines.
  static absl::StatusOr<Access> From(const ServerOptions& options);

  const std::shared_ptr<grpc::ServerCredentials>& credentials() const { return credentials_; }
  // The name that a token, a certificate or the proxy gives. Empty if the server asks for none.
  absl::StatusOr<std::string> Identify(const grpc::ServerContext& call) const;

 private:
  absl::Status ReadTokens(const std::string& path);

  std::shared_ptr<grpc::ServerCredentials> credentials_;
  // By the token's digest, so that the time of a look-up says nothing about it.
  std::map<std::string, std::string> names_;
  bool takes_certificates_ = false;
  bool trusts_proxy_ = false;
};

}  // namespace ensig
