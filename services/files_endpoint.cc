#include "ensig/v1/files.grpc.pb.h"
#include "services/calls.h"
#include "services/endpoints.h"
#include "services/gate.h"
#include "services/locator.h"

namespace ensig {
namespace {

class Files final : public v1::FilesService::Service, Backend {
 public:
  explicit Files(const Backend& backend) : Backend(backend) {}

  grpc::Status UploadFile(grpc::ServerContext* call,
                          grpc::ServerReader<v1::UploadFileRequest>* reader,
                          v1::UploadFileResponse* response) override {
    return gate.Serve<v1::UploadFileRequest>(
        call, Gate::kNewWork, [&](Caller& caller) -> absl::Status {
          const auto next = [&](v1::UploadFileRequest& request) -> absl::StatusOr<bool> {
            const bool more = caller.Await([&] { return reader->Read(&request); });
            if (caller.gone()) return absl::CancelledError("the upload broke off");
            return more;
          };
          ENSIG_ASSIGN_OR_RETURN(*response->mutable_file(), files.Add(caller.name(), next));
          return absl::OkStatus();
        });
  }

  grpc::Status GetFile(grpc::ServerContext* call, const v1::GetFileRequest* request,
                       v1::GetFileResponse* response) override {
    return gate.Serve<v1::GetFileRequest>(
        call, Gate::kFollowUp, [&](const Caller& caller) -> absl::Status {
          ENSIG_ASSIGN_OR_RETURN(*response->mutable_file(),
                                 files.Get(caller.name(), request->sha256()));
          return absl::OkStatus();
        });
  }

  grpc::Status ListFiles(grpc::ServerContext* call, const v1::ListFilesRequest* request,
                         v1::ListFilesResponse* response) override {
    return gate.Serve<v1::ListFilesRequest>(
        call, Gate::kFollowUp, [&](const Caller& caller) -> absl::Status {
          ENSIG_ASSIGN_OR_RETURN(*response->mutable_next_page_token(),
                                 FillPage(files, caller.name(), *request,
                                          *response->mutable_files(), &v1::StoredFile::sha256));
          for (const auto* offers : {&locator.genomes(), &locator.models()}) {
            for (const auto& [name, path] : *offers) response->add_offered(name);
          }
          return absl::OkStatus();
        });
  }

  grpc::Status DeleteFile(grpc::ServerContext* call, const v1::DeleteFileRequest* request,
                          v1::DeleteFileResponse* /*response*/) override {
    return gate.Serve<v1::DeleteFileRequest>(call, Gate::kFollowUp, [&](const Caller& caller) {
      return files.Delete(caller.name(), request->sha256());
    });
  }
};

}  // namespace

std::unique_ptr<grpc::Service> FilesEndpoint(const Backend& backend) {
  return std::make_unique<Files>(backend);
}

}  // namespace ensig
