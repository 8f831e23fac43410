#include "ensig/application/explain.h"

#include <algorithm>

#include "ensig/application/predictor.h"
#include "ensig/sequence/bases.h"
#include "src/application/record_job.h"

namespace ensig {
namespace {

absl::StatusOr<std::shared_ptr<const Predictor>> LoadAdditive(const v1::File& file) {
  ENSIG_ASSIGN_OR_RETURN(auto predictor, Predictor::Load(SourceOf(file)));
  if (predictor->additive() != nullptr) return predictor;
  return BadInput("{} is a {} model, whose score is not a sum over words", file.name(),
                  predictor->model().learner());
}

Responses Explain(const Predictor& predictor, std::span<const Record> records) {
  constexpr int64_t kPiece = 1 << 16;
  Responses responses;
  std::shared_ptr<v1::ExplainResponse> response;
  int64_t room = 0;
  for (const Record& record : records) {
    const bool usable = HasWindow(record.bases, predictor.model().features().span());
    const Explanation explanation =
        usable ? predictor.additive()->Explain(record.bases) : Explanation();
    for (int64_t start = 0; start == 0 || start < std::ssize(explanation.bases); start += kPiece) {
      if (room <= 0) {
        responses.push_back(response = std::make_shared<v1::ExplainResponse>());
        room = kPiece;
      }
      const int64_t count = std::min(kPiece, std::ssize(explanation.bases) - start);
      v1::Explanation& piece = *response->add_explanations();
      piece.set_id(record.id);
      piece.set_status(usable ? v1::ROW_STATUS_OK : v1::ROW_STATUS_NO_USABLE_WINDOW);
      piece.set_bias(explanation.bias);
      piece.set_start(start);
      piece.set_bases(record.bases.substr(start, count));
      piece.mutable_contributions()->Add(explanation.bases.begin() + start,
                                         explanation.bases.begin() + start + count);
      room -= count;
    }
  }
  return responses;
}

class Weights final : public Job {
 public:
  Weights(std::shared_ptr<const Predictor> predictor, std::shared_ptr<const LmerTable> table)
      : predictor_(std::move(predictor)), table_(std::move(table)) {}

  absl::StatusOr<Task> Next(const Context& /*context*/) override {
    constexpr uint32_t kBatch = 1 << 16;
    const uint32_t end = std::min(next_ + kBatch, 1U << (2 * table_->length()));
    if (next_ == end) return Task();
    return Task([this, begin = std::exchange(next_, end), end](const Context&) {
      auto response = std::make_shared<v1::ExportWeightsResponse>();
      for (uint32_t index = begin; index < end; ++index) {
        if (ReverseIndex(index, table_->length()) < index) continue;
        const std::string lmer = LmerAt(index, table_->length());
        response->add_lmers(lmer);
        response->add_weights(table_->At(lmer));
      }
      return Responses{response};
    });
  }

 private:
  std::shared_ptr<const Predictor> predictor_;
  std::shared_ptr<const LmerTable> table_;
  uint32_t next_ = 0;
};

bool MergesStrands(const v1::FeatureSet& features) {
  return std::ranges::all_of(features.features(), [](const v1::Feature& feature) {
    return std::ranges::all_of(feature.motifs(), [&](const std::string& motif) {
      return std::ranges::count(feature.motifs(), ReverseComplement(motif)) > 0;
    });
  });
}

}  // namespace

absl::StatusOr<std::unique_ptr<Job>> ExplainJob(const v1::ExplainRequest& request,
                                                int64_t memory_bytes) {
  ENSIG_ASSIGN_OR_RETURN(const auto predictor, LoadAdditive(request.model()));
  const auto batch = [predictor](std::span<const Record> records, const Context&) {
    return Explain(*predictor, records);
  };
  return std::make_unique<RecordJob>(
      request.source(), memory_bytes,
      RecordJob::Answers{1024, batch, NotesResponse<v1::ExplainResponse>});
}

absl::StatusOr<std::unique_ptr<Job>> WeightsJob(const v1::ExportWeightsRequest& request,
                                                int64_t /*memory_bytes*/) {
  ENSIG_ASSIGN_OR_RETURN(auto predictor, LoadAdditive(request.model()));
  const v1::Model& model = predictor->model();
  auto table = predictor->additive()->LmerWeights(model.window());
  if (!table || !MergesStrands(model.features())) {
    return BadInput(
        "{} has no weight for each pair of l-mers: its motifs are stranded, or longer than 6 bases",
        request.model().name());
  }
  return std::make_unique<Weights>(std::move(predictor), std::move(table));
}

}  // namespace ensig
