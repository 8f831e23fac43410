#include <utility>

#include "actors/engine.h"
#include "ensig/application/encode.h"
#include "ensig/application/explain.h"
#include "ensig/application/predict.h"
#include "ensig/application/scan.h"
#include "ensig/application/variants.h"
#include "ensig/study/request_files.h"
#include "ensig/v1/models.grpc.pb.h"
#include "services/calls.h"
#include "services/endpoints.h"
#include "services/gate.h"
#include "services/locator.h"
#include "services/model_cache.h"

namespace ensig {
namespace {

template <typename Response, typename Writer>
Engine::Client ClientOf(Caller& caller, Writer* writer) {
  return {.write =
              [&caller, writer](const google::protobuf::Message& response) {
                return caller.Await(
                    [&] { return writer->Write(dynamic_cast<const Response&>(response)); });
              },
          .gone = [&caller] { return caller.gone(); }};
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

class Models final : public v1::ModelsService::Service, Backend {
 public:
  explicit Models(const Backend& backend) : Backend(backend), cache_(memory() / 32) {}

  grpc::Status Predict(
      grpc::ServerContext* call,
      grpc::ServerReaderWriter<v1::PredictResponse, v1::PredictRequest>* stream) override {
    return gate.Serve<v1::PredictRequest>(
        call, Gate::kNewWork, [&](Caller& caller) -> absl::Status {
          v1::PredictRequest request;
          const auto read = [&] { return stream->Read(&request); };
          if (!caller.Await(read) || !request.has_model())
            return InField("model", BadInput("the first message needs a model"));
          ENSIG_RETURN_IF_ERROR(
              InField("model", locator.Locate(caller.name(), *request.mutable_model())));
          ENSIG_ASSIGN_OR_RETURN(const auto predictor, cache_.Load(request.model()));
          request.clear_model();
          ENSIG_RETURN_IF_ERROR(locator.Locate(caller.name(), request, /*with_digests=*/false));
          const Engine::Client client = ClientOf<v1::PredictResponse>(caller, stream);
          if (request.has_source()) {
            if (!request.sequences().empty())
              return InField("sequences", BadInput("give either a source or sequences"));
            return engine.Stream(PredictFileJob(predictor, request, memory()), client,
                                 GenomeReadingBytes(request.source().genome()));
          }
          for (bool more = true; more; more = caller.Await(read)) {
            ENSIG_RETURN_IF_ERROR(
                InField("sequences", PredictBatch(predictor, std::exchange(request, {}), client)));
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

  grpc::Status Encode(grpc::ServerContext* call, const v1::EncodeRequest* request,
                      grpc::ServerWriter<v1::EncodeResponse>* writer) override {
    return Stream(call, *request, writer, EncodeJob);
  }

  grpc::Status ListModels(grpc::ServerContext* call, const v1::ListModelsRequest* request,
                          v1::ListModelsResponse* response) override {
    return gate.Serve<v1::ListModelsRequest>(
        call, Gate::kFollowUp, [&](const Caller& caller) -> absl::Status {
          for (const auto& [name, path] : locator.models()) {
            if (request->page_token().empty()) response->add_models()->set_offered(name);
          }
          google::protobuf::RepeatedPtrField<v1::Study> page;
          ENSIG_ASSIGN_OR_RETURN(*response->mutable_next_page_token(),
                                 FillPage(studies, caller.name(), *request, page, &v1::Study::id));
          for (const v1::Study& study : page) {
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

  grpc::Status DescribeModel(grpc::ServerContext* call, const v1::DescribeModelRequest* request,
                             v1::DescribeModelResponse* response) override {
    return gate.Serve<v1::DescribeModelRequest>(
        call, Gate::kFollowUp, [&](const Caller& caller) -> absl::Status {
          v1::File file = request->model();
          ENSIG_RETURN_IF_ERROR(InField("model", locator.Locate(caller.name(), file)));
          ENSIG_ASSIGN_OR_RETURN(const auto predictor, cache_.Load(file));
          *response->mutable_model() = predictor->model();
          return absl::OkStatus();
        });
  }

 private:
  int64_t memory() const { return engine.budget().memory_bytes; }

  // The genome that a job holds in memory. A scan streams a whole one.
  static v1::File HeldGenome(const v1::ScanRequest& request) {
    return request.has_regions() ? request.genome() : v1::File();
  }
  static v1::File HeldGenome(const v1::ScoreVariantsRequest& request) { return request.genome(); }
  static v1::File HeldGenome(const v1::ExportWeightsRequest& /*request*/) { return {}; }
  static v1::File HeldGenome(const auto& request) { return request.source().genome(); }

  template <typename Request, typename Response, typename MakeJob>
  grpc::Status Stream(grpc::ServerContext* call, Request request,
                      grpc::ServerWriter<Response>* writer, MakeJob make_job) {
    return gate.Serve<Request>(call, Gate::kNewWork, [&](Caller& caller) -> absl::Status {
      ENSIG_RETURN_IF_ERROR(locator.Locate(caller.name(), request, /*with_digests=*/false));
      ENSIG_ASSIGN_OR_RETURN(const std::shared_ptr<Job> job, make_job(request, memory()));
      return engine.Stream(job, ClientOf<Response>(caller, writer),
                           GenomeReadingBytes(HeldGenome(request)));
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
    if (!is_small) return engine.Stream(std::make_shared<OneTask>(std::move(task)), client);
    ENSIG_ASSIGN_OR_RETURN(const Responses responses, task(Context()));
    for (const auto& response : responses) {
      if (!client.write(*response)) return absl::CancelledError("the client has gone");
    }
    return absl::OkStatus();
  }

  ModelCache cache_;
};

}  // namespace

std::unique_ptr<grpc::Service> ModelsEndpoint(const Backend& backend) {
  return std::make_unique<Models>(backend);
}

}  // namespace ensig
