#include "clients/cli/connection.h"

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "ensig/study/request_files.h"
#include "ensig/text/line_reader.h"
#include "ensig/v1/files.grpc.pb.h"
#include "services/address.h"
#include "services/sha256.h"

namespace ensig {
namespace {

// Calls `take` with each chunk until it returns false.
absl::Status ReadChunks(const v1::File& file, absl::FunctionRef<bool(std::string&)> take) {
  const auto error = [&] {
    return BadInput("cannot read {}: {}", file.name(), std::generic_category().message(errno));
  };
  std::FILE* stream = file.path() == "-" ? stdin : std::fopen(file.path().c_str(), "re");
  if (stream == nullptr) return error();
  const absl::Cleanup close = [&] { static_cast<void>(stream == stdin || std::fclose(stream)); };
  for (std::string chunk; !Interruption().stop_requested();) {
    chunk.resize(kChunkBytes);
    chunk.resize(std::fread(chunk.data(), 1, chunk.size(), stream));
    if (std::ferror(stream) != 0) return error();
    if (chunk.empty() || !take(chunk)) return absl::OkStatus();
  }
  return absl::CancelledError("interrupted");
}

absl::StatusOr<std::string> TokenOf(const ClientOptions& options) {
  const char* variable = std::getenv("ENSIG_TOKEN");
  std::string token = variable != nullptr ? variable : "";
  if (!options.token_file.empty()) {
    ENSIG_ASSIGN_OR_RETURN(LineReader lines,
                           LineReader::Open({options.token_file, options.token_file}, "a token"));
    token = lines.Next() ? lines.line() : "";
  }
  if (std::ranges::all_of(Trimmed(token), absl::ascii_isgraph)) return std::string(Trimmed(token));
  return BadInput("a token is one word of printable ASCII");
}

// Neither sequences nor a token leave this machine unencrypted unless the user says so.
absl::StatusOr<std::shared_ptr<grpc::Channel>> ChannelTo(const ClientOptions& options) {
  ENSIG_ASSIGN_OR_RETURN(const Address address, ParseAddress("--server", options.server));
  if (options.tls_certificate.empty() != options.tls_key.empty())
    return BadInput("--tls-cert and --tls-key go together");
  grpc::SslCredentialsOptions tls;
  ENSIG_ASSIGN_OR_RETURN(tls.pem_root_certs, ReadPem(options.tls_ca));
  ENSIG_ASSIGN_OR_RETURN(tls.pem_cert_chain, ReadPem(options.tls_certificate));
  ENSIG_ASSIGN_OR_RETURN(tls.pem_private_key, ReadPem(options.tls_key));
  const bool asks_for_tls = !options.tls_ca.empty() || !options.tls_key.empty();
  if (asks_for_tls && options.plaintext) return BadInput("--plaintext excludes the --tls flags");
  const bool uses_tls = asks_for_tls || (!address.is_loopback && !options.plaintext);
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, address.is_loopback ? 0 : 1);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  return grpc::CreateCustomChannel(
      options.server, uses_tls ? grpc::SslCredentials(tls) : grpc::InsecureChannelCredentials(),
      arguments);
}

}  // namespace

absl::StatusOr<std::string> Connection::Upload(const v1::File& file) const {
  v1::FilesService::Stub files(channel_);
  Call call(*this);
  v1::UploadFileResponse response;
  const auto writer = files.UploadFile(&call, &response);
  v1::UploadFileRequest request;
  std::error_code unknown;
  request.set_bytes(static_cast<int64_t>(std::filesystem::file_size(file.path(), unknown)));
  const absl::Status read = ReadChunks(file, [&](std::string& chunk) {
    request.mutable_chunk()->swap(chunk);
    return writer->Write(request);
  });
  read.ok() ? static_cast<void>(writer->WritesDone()) : call.TryCancel();
  const absl::Status sent = FromGrpc(writer->Finish());
  ENSIG_RETURN_IF_ERROR(read);
  ENSIG_RETURN_IF_ERROR(sent);
  return response.file().sha256();
}

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(const Invocation& invocation,
                                                             const std::string& state) {
  auto connection = std::make_unique<Connection>();
  if (!invocation.client.server.empty()) {
    ENSIG_ASSIGN_OR_RETURN(connection->token_, TokenOf(invocation.client));
    ENSIG_ASSIGN_OR_RETURN(connection->channel_, ChannelTo(invocation.client));
    connection->patience_ = std::chrono::seconds(invocation.client.reconnect_seconds);
    return connection;
  }
  ServerOptions options = invocation.service;
  options.state = state;
  ENSIG_ASSIGN_OR_RETURN(connection->local_, Server::Start(options));
  BeforeForcedExit([server = connection->local_.get()] { server->RemoveTemporaryState(); });
  connection->channel_ = connection->local_->InProcessChannel();
  return connection;
}

absl::Status Connection::Share(google::protobuf::Message& request, bool with_digests) const {
  return ForEachFile(request, [&](v1::File& file) { return ShareFile(file, with_digests); });
}

absl::Status Connection::Persist(absl::FunctionRef<absl::Status()> call,
                                 const int64_t& progress) const {
  std::optional<std::chrono::steady_clock::time_point> deadline;
  for (int64_t before = progress;; before = progress) {
    absl::Status status = call();
    if (!absl::IsUnavailable(status)) return status;
    const auto now = std::chrono::steady_clock::now();
    if (!deadline || progress != before) deadline = now + patience_;
    if (now >= *deadline || Interruption().stop_requested()) return status;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

// For a file that is not here: server:PATH, or a name that the server offers.
absl::StatusOr<bool> Connection::NameOnServer(v1::File& file) const {
  constexpr std::string_view kPrefix = "server:";
  if (file.path().starts_with(kPrefix)) {
    file.set_path(file.path().substr(kPrefix.size()));
    return true;
  }
  Call call(*this);
  v1::ListFilesRequest request;
  request.set_page_size(1);
  v1::ListFilesResponse response;
  ENSIG_RETURN_IF_ERROR(
      FromGrpc(v1::FilesService::Stub(channel_).ListFiles(&call, request, &response)));
  if (std::ranges::count(response.offered(), file.path()) == 0) return false;
  file.set_offered(std::exchange(*file.mutable_path(), {}));
  return true;
}

absl::Status Connection::ShareFile(v1::File& file, bool with_digest) const {
  v1::FilesService::Stub files(channel_);
  bool is_held = false;
  std::error_code ignored;
  if (!is_local() && file.path() != "-" && !std::filesystem::exists(file.path(), ignored)) {
    ENSIG_ASSIGN_OR_RETURN(const bool is_named, NameOnServer(file));
    if (is_named) return absl::OkStatus();
  }
  file.clear_offered();
  if (file.path() != "-" && std::filesystem::is_regular_file(file.path(), ignored)) {
    if (is_local() && !with_digest) return absl::OkStatus();
    Sha256 digest;
    ENSIG_RETURN_IF_ERROR(ReadChunks(file, [&](const std::string& chunk) {
      digest.Add(chunk);
      return true;
    }));
    const std::string expected = std::exchange(*file.mutable_sha256(), digest.Finish());
    if (!expected.empty() && expected != file.sha256())
      return BadInput("{} has changed since the shards read it", file.name());
    if (is_local()) return absl::OkStatus();
    Call call(*this);
    v1::GetFileRequest request;
    request.set_sha256(file.sha256());
    v1::GetFileResponse response;
    is_held = files.GetFile(&call, request, &response).ok();
  }
  if (!is_held) {
    ENSIG_ASSIGN_OR_RETURN(*file.mutable_sha256(), Upload(file));
  }
  file.clear_path();
  return absl::OkStatus();
}

}  // namespace ensig
