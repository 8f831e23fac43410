#include "clients/cli/connection.h"

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "ensig/study/request_files.h"
#include "ensig/v1/files.grpc.pb.h"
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

absl::StatusOr<std::string> Upload(v1::FilesService::Stub& files, const v1::File& file) {
  Call call;
  v1::UploadFileResponse response;
  const auto writer = files.UploadFile(&call, &response);
  v1::UploadFileRequest request;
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

}  // namespace

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(const Invocation& invocation) {
  auto connection = std::make_unique<Connection>();
  if (!invocation.server.empty()) {
    connection->channel_ =
        grpc::CreateChannel(invocation.server, grpc::InsecureChannelCredentials());
    return connection;
  }
  ENSIG_ASSIGN_OR_RETURN(connection->local_, Server::Start(invocation.service));
  BeforeForcedExit([server = connection->local_.get()] { server->RemoveTemporaryState(); });
  connection->channel_ = connection->local_->InProcessChannel();
  return connection;
}

absl::Status Connection::Share(google::protobuf::Message& request, bool with_digests) const {
  return ForEachFile(request, [&](v1::File& file) { return ShareFile(file, with_digests); });
}

absl::Status Connection::ShareFile(v1::File& file, bool with_digest) const {
  v1::FilesService::Stub files(channel_);
  bool is_held = false;
  std::error_code ignored;
  if (file.path() != "-" && std::filesystem::is_regular_file(file.path(), ignored)) {
    if (is_local() && !with_digest) return absl::OkStatus();
    Sha256 digest;
    ENSIG_RETURN_IF_ERROR(ReadChunks(file, [&](const std::string& chunk) {
      digest.Add(chunk);
      return true;
    }));
    file.set_sha256(digest.Finish());
    if (is_local()) return absl::OkStatus();
    Call call;
    v1::GetFileRequest request;
    request.set_sha256(file.sha256());
    v1::GetFileResponse response;
    is_held = files.GetFile(&call, request, &response).ok();
  }
  if (!is_held) {
    ENSIG_ASSIGN_OR_RETURN(*file.mutable_sha256(), Upload(files, file));
  }
  file.clear_path();
  return absl::OkStatus();
}

}  // namespace ensig
