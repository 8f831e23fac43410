#include "ensig/application/predictor.h"

#include <cmath>
#include <utility>

#include "ensig/features/feature_set.h"
#include "ensig/learning/model_file.h"
#include "ensig/runtime/limits.h"
#include "ensig/sequence/bases.h"

namespace ensig {
namespace {

ClassifierOr LoadClassifier(const v1::Model& model) {
  ENSIG_ASSIGN_OR_RETURN(const Learner* learner, FindLearner(model.learner()));
  ENSIG_RETURN_IF_ERROR(CheckFeatures(model.features()));
  ENSIG_RETURN_IF_ERROR(CheckRange("its window", model.window(), 1, kMaxRecordBases));
  ENSIG_RETURN_IF_ERROR(CheckRange(
      "its calibration",
      std::abs(model.calibration().slope()) + std::abs(model.calibration().offset()), 0, 1e30));
  for (const auto* quantiles : {&model.control_scores(), &model.substitution_effects()}) {
    if (!std::ranges::all_of(*quantiles, [](float value) { return std::isfinite(value); }) ||
        !std::ranges::is_sorted(*quantiles)) {
      return BadInput("its quantiles are out of order");
    }
  }
  return learner->load(model);
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Predictor>> Predictor::Load(const Source& source) {
  ENSIG_ASSIGN_OR_RETURN(v1::Model model, ReadModel(source));
  return Create(std::move(model), source.name);
}

absl::StatusOr<std::shared_ptr<const Predictor>> Predictor::Create(v1::Model model,
                                                                   const std::string& name) {
  ClassifierOr classifier = LoadClassifier(model);
  if (!classifier.ok()) {
    return BadInput("{} is damaged, or from a newer ensig: {}", name,
                    std::string(classifier.status().message()));
  }
  return std::make_shared<const Predictor>(std::move(model), *std::move(classifier));
}

Predictor::Predictor(v1::Model model, std::unique_ptr<const Classifier> classifier)
    : model_(std::move(model)),
      encoder_(model_.features()),

      classifier_(std::move(classifier)) {
  model_.clear_parameters();
  model_.clear_chosen_on();
}

std::vector<std::optional<double>> Predictor::Score(std::span<const Record> records,
                                                    const Context& context) const {
  return ScoreRecords(*classifier_, encoder_, model_.features().span(), records, context);
}

std::optional<double> Predictor::Probability(double score) const {
  if (!model_.has_calibration()) return std::nullopt;
  return 1 /
         (1 + std::exp(-(model_.calibration().slope() * score + model_.calibration().offset())));
}

}  // namespace ensig
