#include <algorithm>
#include <cmath>
#include <utility>

#include "ensig/features/gapped_kernel.h"
#include "ensig/runtime/status.h"
#include "src/learning/focus.h"
#include "src/learning/gapped_fit.h"
#include "src/learning/learners.h"

namespace ensig {
namespace {

class Gapped final : public Classifier, public Additive {
 public:
  Gapped(const v1::GappedKernel& shape, GappedFit fit) : kernel_(shape), fit_(std::move(fit)) {}

  std::vector<double> Score(const Dataset& data, std::span<const int32_t> rows,
                            const Context& /*context*/) const override {
    std::vector<double> scores;
    scores.reserve(rows.size());
    std::vector<uint32_t> codes;
    for (const int32_t row : rows) {
      fit_.weights.Codes(data.records[row].bases, codes);
      scores.push_back(fit_.bias + FocusedSum(fit_.weights, codes, fit_.settings.focus()) *
                                       data.features[row][data.columns[0]]);
    }
    return scores;
  }

  // Half of the rows determine the rest.
  void Save(v1::Model& model) const override {
    v1::GappedModel& saved = *model.mutable_gapped();
    saved.set_bias(fit_.bias);
    saved.set_products(fit_.products);
    saved.set_unconverged(fit_.unconverged);
    *saved.mutable_settings() = fit_.settings;
    const MatrixView<float>& cells = fit_.weights.cells();
    saved.mutable_weights()->Reserve(static_cast<int>(cells.rows * cells.cols * 9 / 16));
    for (uint32_t row = 0; row < cells.rows; ++row) {
      if (row <= fit_.weights.Reversed(row)) {
        saved.mutable_weights()->Add(cells[row], cells[row] + cells.cols);
      }
    }
  }

  std::span<const float> held_out() const override { return fit_.held_out; }
  const Additive* additive() const override { return this; }

  Explanation Explain(std::string_view bases) const override {
    Explanation explanation{fit_.bias, std::vector<double>(bases.size())};
    std::vector<uint32_t> codes;
    fit_.weights.Codes(bases, codes);
    const double share = 1 / std::sqrt(kernel_.Self(bases)) / kernel_.length();
    for (const Zone& zone : ZonesOf(std::ssize(codes), fit_.settings.focus())) {
      for (int64_t at = zone.margin; at < std::ssize(codes) - zone.margin; ++at) {
        for (double& base : std::span(explanation.bases).subspan(at, kernel_.length())) {
          base += share * zone.weight * fit_.weights[codes[at]];
        }
      }
    }
    return explanation;
  }

  std::vector<double> ScoreWindows(std::string_view bases, int64_t window,
                                   int64_t step) const override {
    thread_local std::vector<uint32_t> codes;
    fit_.weights.Codes(bases, codes);
    const int64_t lmers = window - kernel_.length() + 1;
    const std::vector<double> selves = kernel_.SelfInWindows(bases, window, step);
    std::vector<double> scores(selves.size(), fit_.bias);
    for (const Zone& zone : ZonesOf(lmers, fit_.settings.focus())) {
      const std::vector<double> sums =
          fit_.weights.WindowSums(zone.Of(std::span(codes)), lmers - 2 * zone.margin, step);
      for (size_t i = 0; i < sums.size(); ++i) {
        scores[i] += zone.weight * sums[i] / std::sqrt(selves[i]);
      }
    }
    return scores;
  }

  std::shared_ptr<const LmerTable> LmerWeights(int64_t /*window*/) const override {
    return {std::shared_ptr<void>(), &fit_.weights};
  }

 private:
  GappedKernel kernel_;
  GappedFit fit_;
};

ClassifierOr Fit(const Lesson& lesson, const Context& context) {
  ENSIG_ASSIGN_OR_RETURN(GappedFit fit, FitGapped(lesson, context));
  return std::make_unique<Gapped>(lesson.spec.gapped().kernel(), std::move(fit));
}

ClassifierOr Load(const v1::Model& model) {
  const v1::GappedModel& saved = model.gapped();
  const v1::Feature& scale = model.features().features(0);
  if (!scale.has_kernel() || model.features().span() < scale.kernel().l() ||
      !IsSane(saved.bias()) || !IsSane(saved.settings().focus()) ||
      !std::ranges::all_of(saved.weights(), IsSane)) {
    return BadInput("it has no sound gapped k-mer weights");
  }
  GappedFit fit{LmerTable(scale.kernel().l()), saved.bias(), saved.settings()};
  const MatrixView<float>& cells = fit.weights.cells();
  std::span<const float> left(saved.weights().data(), saved.weights_size());
  for (uint32_t row = 0; row < cells.rows; ++row) {
    const uint32_t mirror = fit.weights.Reversed(row);
    if (row > mirror) continue;
    if (std::ssize(left) < cells.cols) return BadInput("it has too few weights");
    for (uint32_t column = 0; column < cells.cols; ++column) {
      cells[mirror][column] = left[fit.weights.Reversed(cells.cols - 1 - column)];
    }
    std::ranges::copy(left.first(cells.cols), cells[row]);
    left = left.subspan(cells.cols);
  }
  return std::make_unique<Gapped>(scale.kernel(), std::move(fit));
}

// The table, its copy in the model, and the solver's vectors.
int64_t FitBytes(const v1::StudySpec& spec, int64_t records, int64_t /*features*/) {
  return (int64_t{12} << (2 * spec.gapped().kernel().l())) + 600 * records;
}

}  // namespace

const Learner kGappedLearner{.fit = Fit, .load = Load, .fit_bytes = FitBytes};

}  // namespace ensig
