#include "ensig/learning/logistic.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ensig/learning/sweep.h"
#include "ensig/runtime/status.h"

namespace ensig {
namespace {

class Linear final : public Classifier {
 public:
  explicit Linear(LinearWeights linear) : linear_(std::move(linear)) {}

  std::vector<double> Score(const Dataset& data, std::span<const int32_t> rows,
                            const Context& /*context*/) const override {
    std::vector<double> scores;
    scores.reserve(rows.size());
    for (const int32_t row : rows) {
      const float* values = data.features[row];
      double score = linear_.bias;
#pragma omp simd reduction(+ : score)
      for (size_t j = 0; j < data.columns.size(); ++j) {
        score += linear_.weights[j] * values[data.columns[j]];
      }
      scores.push_back(score);
    }
    return scores;
  }

  void Save(v1::Model& model) const override {
    model.mutable_linear()->set_bias(linear_.bias);
    model.mutable_linear()->mutable_weights()->Assign(linear_.weights.begin(),
                                                      linear_.weights.end());
    model.mutable_calibration()->set_slope(1);
  }

 private:
  LinearWeights linear_;
};

ClassifierOr Fit(const Lesson& lesson, const Context& context) {
  const int64_t size = std::ssize(lesson.data.columns);
  ENSIG_ASSIGN_OR_RETURN(const Sweep sweep,
                         Sweep::Fit(lesson.data.features, lesson.sample, lesson.data.columns,
                                    {.ridge = RidgeOf(lesson.spec), .first_size = size}, context));
  return std::make_unique<Linear>(sweep.Weights(size));
}

ClassifierOr Load(const v1::Model& model) {
  const v1::LinearModel& linear = model.linear();
  const auto sane = [](double weight) { return std::abs(weight) < 1e30; };
  if (!model.has_linear() || linear.weights_size() != model.features().features_size() ||
      !sane(linear.bias()) || !std::ranges::all_of(linear.weights(), sane)) {
    return BadInput("its weights do not fit its features");
  }
  return std::make_unique<Linear>(
      LinearWeights{linear.bias(), {linear.weights().begin(), linear.weights().end()}});
}

}  // namespace

const Learner kLogisticLearner{.fit = Fit, .load = Load};

double RidgeOf(const v1::StudySpec& spec) {
  return spec.protocol() == v1::PROTOCOL_PUBLISHED ? 0 : 1;
}

}  // namespace ensig
