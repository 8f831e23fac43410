#include "actors/engine.h"
#include "ensig/application/encode.h"
#include "ensig/application/explain.h"
#include "ensig/application/predict.h"
#include "ensig/application/scan.h"
#include "ensig/application/variants.h"
#include "ensig/genome/selection.h"
#include "ensig/v1/models.grpc.pb.h"
#include "services/calls.h"
#include "services/endpoints.h"
#include "services/file_store.h"
#include "services/study_store.h"

namespace ensig {
namespace {

template <typename Response, typename Writer>
Engine::Client ClientOf(const grpc::ServerContext* call, Writer* writer) {
  return {.write =
              [writer](const google::protobuf::Message& response) {
                return writer->Write(dynamic_cast<const Response&>(response));
              },
          .gone = [call] { return call->IsCancelled(); }};
}

class OneTask final : public Job {
 public:
  explicit OneTask(Task task) : task_(std::move(task)) {}
  absl::StatusOr<Task> Next(const Context& /*context*/) override {
    return std::exchange(task_, nullptr);
  }

 private:
  Task task_;
};

class Models final : public v1::ModelsService::Service {
 public:
  Models(Engine& engine, const StudyStore& studies, const FileStore& files)
      : engine_(engine), studies_(studies), files_(files) {}

  grpc::Status Predict(
      grpc::ServerContext* call,
      grpc::ServerReaderWriter<v1::PredictResponse, v1::PredictRequest>* stream) override {
    return Serve([&]() -> absl::Status {
      v1::PredictRequest request;
      if (!stream->Read(&request) || !request.has_model()) {
        return BadInput("the first message needs a model");
      }
      ENSIG_RETURN_IF_ERROR(files_.Locate(request));
      ENSIG_ASSIGN_OR_RETURN(const auto predictor, Predictor::Load(SourceOf(request.model())));
      const Engine::Client client = ClientOf<v1::PredictResponse>(call, stream);
      if (request.has_source()) {
        if (!request.sequences().empty()) return BadInput("give either a source or sequences");
        return engine_.Stream(PredictFileJob(predictor, request.source(), memory()), client);
      }
      for (bool more = true; more; more = stream->Read(&request)) {
        ENSIG_RETURN_IF_ERROR(PredictBatch(predictor, std::move(request), client));
      }
      return absl::OkStatus();
    });
  }

  grpc::Status Scan(grpc::ServerContext* call, const v1::ScanRequest* request,
                    grpc::ServerWriter<v1::ScanResponse>* writer) override {
    return Stream(call, *request, writer, ScanJob);
  }

  grpc::Status ScoreVariants(grpc::ServerContext* call, const v1::ScoreVariantsRequest* request,
                             grpc::ServerWriter<v1::ScoreVariantsResponse>* writer) override {
    return Stream(call, *request, writer, VariantsJob);
  }

  grpc::Status Explain(grpc::ServerContext* call, const v1::ExplainRequest* request,
                       grpc::ServerWriter<v1::ExplainResponse>* writer) override {
    return Stream(call, *request, writer, ExplainJob);
  }

  grpc::Status ExportWeights(grpc::ServerContext* call, const v1::ExportWeightsRequest* request,
                             grpc::ServerWriter<v1::ExportWeightsResponse>* writer) override {
    return Stream(call, *request, writer, WeightsJob);
  }

  grpc::Status ListModels(grpc::ServerContext* /*call*/, const v1::ListModelsRequest* request,
                          v1::ListModelsResponse* response) override {
    return Serve([&] {
      google::protobuf::RepeatedPtrField<v1::Study> studies;
      response->set_next_page_token(FillPage(studies_, *request, studies, &v1::Study::id));
      for (const v1::Study& study : studies) {
        for (const std::string& name : study.end().files()) {
          if (!name.ends_with(".ensig")) continue;
          v1::File& model = *response->add_models();
          model.set_study(study.id());
          model.set_name(name);
        }
      }
      return absl::OkStatus();
    });
  }

  grpc::Status DescribeModel(grpc::ServerContext* /*call*/, const v1::DescribeModelRequest* request,
                             v1::DescribeModelResponse* response) override {
    return Serve([&]() -> absl::Status {
      v1::File file = request->model();
      ENSIG_RETURN_IF_ERROR(files_.Locate(file));
      ENSIG_ASSIGN_OR_RETURN(const auto predictor, Predictor::Load(SourceOf(file)));
      *response->mutable_model() = predictor->model();
      return absl::OkStatus();
    });
  }

  grpc::Status Encode(grpc::ServerContext* call, const v1::EncodeRequest* request,
                      grpc::ServerWriter<v1::EncodeResponse>* writer) override {
    return Stream(call, *request, writer, EncodeJob);
  }

 private:
  int64_t memory() const { return engine_.budget().memory_bytes; }

  template <typename Request, typename Response, typename MakeJob>
  grpc::Status Stream(const grpc::ServerContext* call, Request request,
                      grpc::ServerWriter<Response>* writer, MakeJob make_job) {
    return Serve([&]() -> absl::Status {
      ENSIG_RETURN_IF_ERROR(files_.Locate(request));
      ENSIG_ASSIGN_OR_RETURN(const std::shared_ptr<Job> job, make_job(request, memory()));
      return engine_.Stream(job, ClientOf<Response>(call, writer));
    });
  }

  // A small batch is answered on the call's own thread, and so never waits for a worker.
  absl::Status PredictBatch(const std::shared_ptr<const Predictor>& predictor,
                            v1::PredictRequest request, const Engine::Client& client) {
    constexpr size_t kSmallBytes = 1 << 16;
    const bool is_small = request.ByteSizeLong() <= kSmallBytes;
    Job::Task task = [predictor, request = std::move(request)](const Context& context) {
      return PredictSequences(*predictor, request, context);
    };
    if (!is_small) return engine_.Stream(std::make_shared<OneTask>(std::move(task)), client);
    ENSIG_ASSIGN_OR_RETURN(const Responses responses, task(Context()));
    for (const auto& response : responses) {
      if (!client.write(*response)) return absl::CancelledError("the client has gone");
    }
    return absl::OkStatus();
  }

  Engine& engine_;
  const StudyStore& studies_;
  const FileStore& files_;
};

}  // namespace

std::unique_ptr<grpc::Service> ModelsEndpoint(Engine& engine, const StudyStore& studies,
                                              const FileStore& files) {
  return std::make_unique<Models>(engine, studies, files);
}

}  // namespace ensig
