#include "ensig/learning/learner.h"

#include <array>
#include <numeric>

#include "ensig/runtime/registry.h"
#include "ensig/sequence/bases.h"
#include "src/learning/learners.h"

namespace ensig {

absl::StatusOr<const Learner*> FindLearner(std::string_view name) {
  static constexpr auto kLearners = std::to_array<Registered<const Learner*>>({
      {"logistic", &kLogisticLearner},
      {"forest", &kForestLearner},
      {"bagged", &kBaggedLearner},
      {"knn", &kKnnLearner},
      {"gapped", &kGappedLearner},
  });
  return FindRegistered<const Learner*>(kLearners, "--learner", name);
}

std::vector<std::optional<double>> ScoreRecords(const Classifier& classifier,
                                                const Encoder& encoder, int span,
                                                std::span<const Record> records,
                                                const Context& context) {
  std::vector<int32_t> usable;
  for (int32_t row = 0; row < std::ssize(records); ++row) {
    if (span == 0 || HasWindow(records[row].bases, span)) usable.push_back(row);
  }
  const Matrix<float> features(std::ssize(records), encoder.width(), Uninitialized());
  encoder.Encode(records, features);
  std::vector<int32_t> columns(encoder.width());
  std::iota(columns.begin(), columns.end(), 0);
  const std::vector<double> found = classifier.Score({records, features, columns}, usable, context);
  std::vector<std::optional<double>> scores(records.size());
  for (size_t i = 0; i < usable.size(); ++i) scores[usable[i]] = found[i];
  return scores;
}

}  // namespace ensig
