#include "ensig/runtime/status.h"
#include "ensig/v1/files.grpc.pb.h"
#include "services/calls.h"
#include "services/endpoints.h"
#include "services/file_store.h"

namespace ensig {
namespace {

class Files final : public v1::FilesService::Service {
 public:
  explicit Files(const FileStore& files) : files_(files) {}

  grpc::Status UploadFile(grpc::ServerContext* call,
                          grpc::ServerReader<v1::UploadFileRequest>* reader,
                          v1::UploadFileResponse* response) override {
    return Serve([&]() -> absl::Status {
      const auto next = [&](std::string& chunk) -> absl::StatusOr<bool> {
        v1::UploadFileRequest request;
        const bool more = reader->Read(&request);
        if (call->IsCancelled()) return absl::CancelledError("the upload broke off");
        chunk = std::move(*request.mutable_chunk());
        return more;
      };
      ENSIG_ASSIGN_OR_RETURN(*response->mutable_file(), files_.Add(next));
      return absl::OkStatus();
    });
  }

  grpc::Status GetFile(grpc::ServerContext* /*call*/, const v1::GetFileRequest* request,
                       v1::GetFileResponse* response) override {
    return Serve([&]() -> absl::Status {
      ENSIG_ASSIGN_OR_RETURN(*response->mutable_file(), files_.Get(request->sha256()));
      return absl::OkStatus();
    });
  }

  grpc::Status ListFiles(grpc::ServerContext* /*call*/, const v1::ListFilesRequest* request,
                         v1::ListFilesResponse* response) override {
    return Serve([&] {
      response->set_next_page_token(
          FillPage(files_, *request, *response->mutable_files(), &v1::StoredFile::sha256));
      return absl::OkStatus();
    });
  }

  grpc::Status DeleteFile(grpc::ServerContext* /*call*/, const v1::DeleteFileRequest* request,
                          v1::DeleteFileResponse* /*response*/) override {
    return Serve([&] { return files_.Delete(request->sha256()); });
  }

 private:
  const FileStore& files_;
};

}  // namespace

std::unique_ptr<grpc::Service> FilesEndpoint(const FileStore& files) {
  return std::make_unique<Files>(files);
}

}  // namespace ensig
