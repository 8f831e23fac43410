#include <algorithm>
#include <fstream>

#include "ensig/text/line_reader.h"
#include "ensig/v1/studies.grpc.pb.h"
#include "services/calls.h"
#include "services/endpoints.h"
#include "services/file_store.h"
#include "services/study_store.h"

namespace ensig {
namespace {

class Studies final : public v1::StudiesService::Service {
 public:
  Studies(StudyStore& studies, const FileStore& files) : studies_(studies), files_(files) {}

  grpc::Status CreateStudy(grpc::ServerContext* /*call*/, const v1::CreateStudyRequest* request,
                           v1::CreateStudyResponse* response) override {
    return Serve([&]() -> absl::Status {
      v1::StudySpec spec = request->spec();
      ENSIG_RETURN_IF_ERROR(files_.Locate(spec));
      ENSIG_ASSIGN_OR_RETURN(const auto log, studies_.Create(spec, request->request_id()));
      *response->mutable_study() = log->Snapshot();
      return absl::OkStatus();
    });
  }

  grpc::Status GetStudy(grpc::ServerContext* /*call*/, const v1::GetStudyRequest* request,
                        v1::GetStudyResponse* response) override {
    return WithStudy(request->id(), [&](const StudyLog& log) {
      *response->mutable_study() = log.Snapshot();
      return absl::OkStatus();
    });
  }

  grpc::Status ListStudies(grpc::ServerContext* /*call*/, const v1::ListStudiesRequest* request,
                           v1::ListStudiesResponse* response) override {
    return Serve([&] {
      response->set_next_page_token(
          FillPage(studies_, *request, *response->mutable_studies(), &v1::Study::id));
      return absl::OkStatus();
    });
  }

  grpc::Status WatchStudy(grpc::ServerContext* call, const v1::WatchStudyRequest* request,
                          grpc::ServerWriter<v1::WatchStudyResponse>* writer) override {
    return WithStudy(request->id(), [&](const StudyLog& log) {
      int64_t seen = std::max<int64_t>(0, request->after());
      for (bool ended = false; !ended;) {
        if (call->IsCancelled()) return absl::CancelledError("the watcher has gone");
        for (v1::Event& event : log.EventsAfter(seen, ended)) {
          seen = event.number();
          v1::WatchStudyResponse response;
          *response.mutable_event() = std::move(event);
          if (!writer->Write(response)) return absl::CancelledError("the watcher has gone");
        }
      }
      return absl::OkStatus();
    });
  }

  grpc::Status CancelStudy(grpc::ServerContext* /*call*/, const v1::CancelStudyRequest* request,
                           v1::CancelStudyResponse* response) override {
    return WithStudy(request->id(), [&](StudyLog& log) {
      log.Cancel();
      *response->mutable_study() = log.Snapshot();
      return absl::OkStatus();
    });
  }

  grpc::Status DeleteStudy(grpc::ServerContext* /*call*/, const v1::DeleteStudyRequest* request,
                           v1::DeleteStudyResponse* /*response*/) override {
    return Serve([&] { return studies_.Delete(request->id()); });
  }

  grpc::Status DownloadResult(grpc::ServerContext* /*call*/,
                              const v1::DownloadResultRequest* request,
                              grpc::ServerWriter<v1::DownloadResultResponse>* writer) override {
    return Serve([&]() -> absl::Status {
      ENSIG_ASSIGN_OR_RETURN(const auto path, studies_.FindResult(request->id(), request->name()));
      std::ifstream file(path, std::ios::binary);
      v1::DownloadResultResponse response;
      std::string& chunk = *response.mutable_chunk();
      while (file) {
        chunk.resize(kChunkBytes);
        chunk.resize(file.read(chunk.data(), std::ssize(chunk)).gcount());
        if (!writer->Write(response)) return absl::CancelledError("the client has gone");
      }
      return file.eof() ? absl::OkStatus() : absl::DataLossError("cannot read the stored result");
    });
  }

 private:
  template <typename Handler>
  grpc::Status WithStudy(const std::string& id, Handler handler) {
    return Serve([&]() -> absl::Status {
      ENSIG_ASSIGN_OR_RETURN(const auto log, studies_.Find(id));
      return handler(*log);
    });
  }

  StudyStore& studies_;
  const FileStore& files_;
};

}  // namespace

std::unique_ptr<grpc::Service> StudiesEndpoint(StudyStore& studies, const FileStore& files) {
  return std::make_unique<Studies>(studies, files);
}

}  // namespace ensig
