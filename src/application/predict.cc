#include "ensig/application/predict.h"

#include <cmath>
#include <utility>

#include "ensig/runtime/limits.h"
#include "ensig/sequence/fasta.h"
#include "ensig/study/study.h"
#include "src/application/record_job.h"

namespace ensig {
namespace {

constexpr int64_t kBatchRecords = 2048;

std::shared_ptr<v1::PredictResponse> Predict(const Predictor& predictor,
                                             std::span<const Record> records, bool as_columns,
                                             const Context& context) {
  const std::vector<std::optional<double>> scores = predictor.Score(records, context);
  auto response = std::make_shared<v1::PredictResponse>();
  for (size_t i = 0; i < records.size(); ++i) {
    const std::optional<double>& score = scores[i];
    if (as_columns) {
      response->add_ids(records[i].id);
      response->add_values(score.value_or(NAN));
      response->add_values(predictor.Probability(score.value_or(NAN)).value_or(NAN));
      continue;
    }
    v1::Prediction& row = *response->add_predictions();
    row.set_id(records[i].id);
    row.set_status(score ? v1::ROW_STATUS_OK : v1::ROW_STATUS_NO_USABLE_WINDOW);
    if (!score) continue;
    row.set_score(*score);
    if (const auto probability = predictor.Probability(*score)) row.set_probability(*probability);
  }
  return response;
}

}  // namespace

std::unique_ptr<Job> PredictFileJob(std::shared_ptr<const Predictor> predictor,
                                    const v1::PredictRequest& request, int64_t memory_bytes) {
  const auto batch = [predictor = std::move(predictor), as_columns = request.as_columns()](
                         std::span<const Record> records, const Context& context) {
    return Responses{Predict(*predictor, records, as_columns, context)};
  };
  return std::make_unique<RecordJob>(
      request.source(), memory_bytes,
      RecordJob::Answers{kBatchRecords, batch, NotesResponse<v1::PredictResponse>});
}

absl::StatusOr<Responses> PredictSequences(const Predictor& predictor,
                                           const v1::PredictRequest& request,
                                           const Context& context) {
  Responses responses;
  std::vector<Record> batch;
  int64_t id_bytes = 0;
  for (const v1::Sequence& sequence : request.sequences()) {
    ENSIG_RETURN_IF_ERROR(
        CheckRange("the length of an id", std::ssize(sequence.id()), 0, kMaxNameBytes));
    const absl::Status dna =
        AppendDna(sequence.bases(), batch.emplace_back(Record{.id = sequence.id()}).bases);
    if (!dna.ok()) {
      return BadInput("sequence {}: {}", Quoted(sequence.id()), std::string(dna.message()));
    }
    id_bytes += std::ssize(sequence.id());
    if (std::ssize(batch) == kBatchRecords || id_bytes > 1 << 20) {
      responses.push_back(
          Predict(predictor, std::exchange(batch, {}), request.as_columns(), context));
      id_bytes = 0;
    }
  }
  if (!batch.empty()) responses.push_back(Predict(predictor, batch, request.as_columns(), context));
  return responses;
}

}  // namespace ensig
