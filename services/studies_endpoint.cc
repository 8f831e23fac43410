#include <fstream>

#include "ensig/v1/studies.grpc.pb.h"
#include "services/calls.h"
#include "services/endpoints.h"
#include "services/gate.h"
#include "services/study_runner.h"

namespace ensig {
namespace {

class Studies final : public v1::StudiesService::Service, Backend {
 public:
  explicit Studies(const Backend& backend) : Backend(backend) {}

  grpc::Status CreateStudy(grpc::ServerContext* call, const v1::CreateStudyRequest* request,
                           v1::CreateStudyResponse* response) override {
    return gate.Serve<v1::CreateStudyRequest>(
        call, Gate::kNewWork, [&](const Caller& caller) -> absl::Status {
          ENSIG_RETURN_IF_ERROR(InField(
              "request_id",
              CheckRange("the length of request_id", request->request_id().size(), 0U, 200U)));
          ENSIG_RETURN_IF_ERROR(
              InField("spec", CheckRange("the spec's size in bytes", request->spec().ByteSizeLong(),
                                         0U, kChunkBytes)));
          ENSIG_RETURN_IF_ERROR(files.Room(caller.name()).status());
          v1::StudySpec spec = request->spec();
          ENSIG_RETURN_IF_ERROR(InField("spec", locator.Locate(caller.name(), spec)));
          ENSIG_ASSIGN_OR_RETURN(
              *response->mutable_study(),
              runner.Create(caller.name(), std::move(spec), request->request_id()));
          return absl::OkStatus();
        });
  }

  grpc::Status GetStudy(grpc::ServerContext* call, const v1::GetStudyRequest* request,
                        v1::GetStudyResponse* response) override {
    return gate.Serve<v1::GetStudyRequest>(
        call, Gate::kFollowUp, [&](const Caller& caller) -> absl::Status {
          ENSIG_ASSIGN_OR_RETURN(*response->mutable_study(),
                                 runner.Get(caller.name(), request->id()));
          return absl::OkStatus();
        });
  }

  grpc::Status ListStudies(grpc::ServerContext* call, const v1::ListStudiesRequest* request,
                           v1::ListStudiesResponse* response) override {
    return gate.Serve<v1::ListStudiesRequest>(
        call, Gate::kFollowUp, [&](const Caller& caller) -> absl::Status {
          ENSIG_ASSIGN_OR_RETURN(*response->mutable_next_page_token(),
                                 FillPage(studies, caller.name(), *request,
                                          *response->mutable_studies(), &v1::Study::id));
          return absl::OkStatus();
        });
  }

  grpc::Status WatchStudy(grpc::ServerContext* call, const v1::WatchStudyRequest* request,
                          grpc::ServerWriter<v1::WatchStudyResponse>* writer) override {
    return gate.Serve<v1::WatchStudyRequest>(call, Gate::kFollowUp, [&](Caller& caller) {
      const auto send = [&](v1::Event& event) {
        v1::WatchStudyResponse response;
        *response.mutable_event() = std::move(event);
        return caller.Await([&] { return writer->Write(response); });
      };
      return runner.Watch(caller.name(), request->id(), request->after(), send,
                          [&] { return caller.gone(); });
    });
  }

  grpc::Status CancelStudy(grpc::ServerContext* call, const v1::CancelStudyRequest* request,
                           v1::CancelStudyResponse* response) override {
    return gate.Serve<v1::CancelStudyRequest>(
        call, Gate::kFollowUp, [&](const Caller& caller) -> absl::Status {
          ENSIG_RETURN_IF_ERROR(runner.Cancel(caller.name(), request->id()));
          ENSIG_ASSIGN_OR_RETURN(*response->mutable_study(),
                                 runner.Get(caller.name(), request->id()));
          return absl::OkStatus();
        });
  }

  grpc::Status DeleteStudy(grpc::ServerContext* call, const v1::DeleteStudyRequest* request,
                           v1::DeleteStudyResponse* /*response*/) override {
    return gate.Serve<v1::DeleteStudyRequest>(call, Gate::kFollowUp, [&](const Caller& caller) {
      return runner.Delete(caller.name(), request->id());
    });
  }

  grpc::Status DownloadResult(grpc::ServerContext* call, const v1::DownloadResultRequest* request,
                              grpc::ServerWriter<v1::DownloadResultResponse>* writer) override {
    return gate.Serve<v1::DownloadResultRequest>(
        call, Gate::kFollowUp, [&](Caller& caller) -> absl::Status {
          ENSIG_RETURN_IF_ERROR(runner.Get(caller.name(), request->id()).status());
          ENSIG_ASSIGN_OR_RETURN(const std::string sha256,
                                 studies.FindResult(caller.name(), request->id(), request->name()));
          std::ifstream file(state.FileOf(sha256), std::ios::binary | std::ios::ate);
          int64_t left = file.tellg();
          if (file)
            ENSIG_RETURN_IF_ERROR(
                InField("offset", CheckRange("offset", request->offset(), 0, left)));
          file.seekg(request->offset());
          v1::DownloadResultResponse response;
          std::string& chunk = *response.mutable_chunk();
          for (left -= request->offset(); left > 0; left -= std::ssize(chunk)) {
            chunk.resize(std::min<size_t>(kChunkBytes, left));
            if (!file.read(chunk.data(), std::ssize(chunk))) break;
            if (!caller.Await([&] { return writer->Write(response); }))
              return absl::CancelledError("the client has gone");
          }
          return file ? absl::OkStatus() : absl::DataLossError("cannot read the stored result");
        });
  }
};

}  // namespace

std::unique_ptr<grpc::Service> StudiesEndpoint(const Backend& backend) {
  return std::make_unique<Studies>(backend);
}

}  // namespace ensig
