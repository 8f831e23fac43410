#include "services/access.h"

#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_context.h>

#include <sstream>

#include "absl/strings/match.h"
#include "ensig/text/line_reader.h"
#include "ensig/text/table_writer.h"
#include "services/address.h"
#include "services/calls.h"
#include "services/sha256.h"

namespace ensig {
namespace {

constexpr const char* kProxyHeader = "x-forwarded-user";

// Empty unless there is exactly one.
std::string Header(const grpc::ServerContext& call, const char* name) {
  if (call.client_metadata().count(name) != 1) return "";
  const grpc::string_ref value = call.client_metadata().find(name)->second;
  return {value.begin(), value.end()};
}

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> CredentialsOf(
    const ServerOptions& options) {
  if (options.tls_certificate.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions tls(
      options.client_ca.empty() ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
      : options.tokens.empty()  ? GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY
                                : GRPC_SSL_REQUEST_CLIENT_CERTIFICATE_AND_VERIFY);
  auto& own = tls.pem_key_cert_pairs.emplace_back();
  ENSIG_ASSIGN_OR_RETURN(own.cert_chain, ReadPem(options.tls_certificate));
  ENSIG_ASSIGN_OR_RETURN(own.private_key, ReadPem(options.tls_key));
  ENSIG_ASSIGN_OR_RETURN(tls.pem_root_certs, ReadPem(options.client_ca));
  return grpc::SslServerCredentials(tls);
}

}  // namespace

absl::StatusOr<Access> Access::From(const ServerOptions& options) {
  Access access;
  if (options.listen.empty()) return access;
  ENSIG_ASSIGN_OR_RETURN(const Address address, ParseAddress("--listen", options.listen));
  const bool has_tls = !options.tls_certificate.empty();
  if (has_tls == options.tls_key.empty()) return BadInput("--tls-cert and --tls-key go together");
  access.takes_certificates_ = !options.client_ca.empty();
  if (access.takes_certificates_ && !has_tls)
    return BadInput("--client-ca needs --tls-cert and --tls-key");
  const bool identifies = access.takes_certificates_ || !options.tokens.empty();
  if (!address.is_loopback && !options.behind_proxy && !(has_tls && identifies)) {
    return BadInput(
        "{} is not a loopback address, so the server needs TLS (--tls-cert and --tls-key) with "
        "--tokens or --client-ca; or --behind-proxy, if a proxy provides them",
        options.listen);
  }
  access.trusts_proxy_ = options.behind_proxy && !identifies;
  ENSIG_ASSIGN_OR_RETURN(access.credentials_, CredentialsOf(options));
  if (!options.tokens.empty()) ENSIG_RETURN_IF_ERROR(access.ReadTokens(options.tokens));
  return access;
}

absl::Status Access::ReadTokens(const std::string& path) {
  constexpr size_t kShortest = 16;
  ENSIG_ASSIGN_OR_RETURN(LineReader lines,
                         LineReader::Open({path, path}, "a name and a token on each line"));
  while (lines.Next()) {
    std::istringstream words{std::string(lines.line())};
    std::string name;
    std::string token;
    if (!(words >> name) || name.starts_with('#')) continue;
    if (!(words >> token) || token.size() < kShortest || words >> name) {
      return lines.Error("expected a name, then a token of at least {} characters", kShortest);
    }
    if (!names_.emplace(Sha256::Of(token), PlainText(name)).second)
      return lines.Error("this token is already in use");
  }
  ENSIG_RETURN_IF_ERROR(lines.status());
  return names_.empty() ? BadInput("{} holds no tokens", path) : absl::OkStatus();
}

absl::StatusOr<std::string> Access::Identify(const grpc::ServerContext& call) const {
  if (trusts_proxy_) {
    const std::string name = Header(call, kProxyHeader);
    if (!name.empty()) return PlainText(name);
    return absl::UnauthenticatedError(
        fmt::format("the proxy must name the caller in one {} header", kProxyHeader));
  }
  if (names_.empty() && !takes_certificates_) return "";
  constexpr absl::string_view kScheme = "Bearer ";
  if (const std::string header = Header(call, "authorization");
      !names_.empty() && absl::StartsWithIgnoreCase(header, kScheme)) {
    const auto known =
        names_.find(Sha256::Of(Trimmed(std::string_view(header).substr(kScheme.size()))));
    if (known != names_.end()) return known->second;
    return absl::UnauthenticatedError("the token is not valid");
  }
  if (takes_certificates_) {
    const auto names = call.auth_context()->FindPropertyValues("x509_common_name");
    if (names.size() == 1 && !names[0].empty())
      return PlainText({names[0].data(), names[0].size()});
  }
  return absl::UnauthenticatedError(
      names_.empty() ? "this server needs a client certificate with a common name"
                     : "this server needs a bearer token");
}

}  // namespace ensig
