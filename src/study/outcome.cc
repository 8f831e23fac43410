#include "ensig/study/outcome.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ensig/features/design.h"
#include "ensig/features/feature_set.h"
#include "ensig/numeric/ordering.h"
#include "src/study/saved_model.h"

namespace ensig {
namespace {

std::vector<Metrics> MeanCurve(std::span<const UnitResult> runs) {
  std::vector<Metrics> curve(runs.front().curve.size());
  for (size_t size = 0; size < curve.size(); ++size) {
    for (const UnitResult& run : runs) {
      std::ranges::transform(curve[size], run.curve[size], curve[size].begin(), std::plus());
    }
    for (double& sum : curve[size]) sum /= static_cast<double>(runs.size());
  }
  return curve;
}

int SizeOf(const Study& study, const Method& method, std::span<const UnitResult> runs) {
  if (method.ranker == nullptr) return static_cast<int>(method.columns.size());
  if (study.validation.sees_test) return static_cast<int>(SizeWithBestMcc(MeanCurve(runs)));
  std::vector<int64_t> sizes;
  for (const UnitResult& run : runs) sizes.push_back(std::ssize(run.columns));
  return static_cast<int>(Median(sizes));
}

v1::Performance PerformanceOf(const Study& study, const Method& method,
                              std::span<const UnitResult> runs) {
  v1::Performance performance;
  performance.set_features(method.name);
  performance.set_learner(method.learner_name);
  performance.set_ranker(method.ranker_name);
  performance.set_baseline(method.baseline);
  performance.set_size(SizeOf(study, method, runs));
  performance.set_runs(static_cast<int>(runs.size()));
  std::vector<Metrics> metrics;
  for (const UnitResult& run : runs) {
    const bool at_shared_size = study.validation.sees_test && !run.curve.empty();
    metrics.push_back(at_shared_size ? run.curve[performance.size() - 1] : run.metrics);
  }
  const Estimate estimate = EstimateFromRuns(metrics, study.validation.shares.back());
  *performance.mutable_mean() = ToMessage(estimate.mean);
  if (runs.size() > 1) *performance.mutable_sd() = ToMessage(estimate.sd);
  if (runs.size() > 1 && !study.validation.sees_test) {
    *performance.mutable_low() = ToMessage(estimate.low);
    *performance.mutable_high() = ToMessage(estimate.high);
  }
  return performance;
}

absl::StatusOr<Calls> CallsOf(const Study& study, int contrast, std::span<const UnitResult> runs) {
  Calls calls{.right = std::vector<bool>(study.contrasts[contrast].sample.size())};
  for (const UnitResult& run : runs) {
    calls.accuracies.push_back(run.metrics[kAccuracy]);
    if (run.unit.run >= std::ssize(study.validation.shares)) continue;
    ENSIG_ASSIGN_OR_RETURN(const std::vector<Role> roles,
                           RolesInRun(study, contrast, run.unit.run));
    for (size_t at = 0, tested = 0; at < roles.size(); ++at) {
      if (roles[at] == kTest) calls.right[at] = run.right[tested++];
    }
  }
  return calls;
}

// What the saved model's learner found out about itself.
void AddModelFacts(const v1::Model& model, v1::ContrastResult& result) {
  if (model.has_gapped()) {
    result.set_unconverged(model.gapped().unconverged());
    result.set_kernel_products(model.gapped().products());
    *result.mutable_settings() = model.gapped().settings();
  }
  if (model.forest().has_out_of_bag_accuracy()) {
    result.set_out_of_bag_accuracy(model.forest().out_of_bag_accuracy());
  }
  for (int j = 0; j < model.forest().importance_size(); ++j) {
    v1::RankedMotif& row = *result.add_importance();
    row.set_motif(model.features().features(j).name());
    row.set_score(model.forest().importance(j));
  }
  std::stable_sort(result.mutable_importance()->begin(), result.mutable_importance()->end(),
                   [](const auto& a, const auto& b) { return a.score() > b.score(); });
}

// What one motif's frequency does alone. `weight` is in the feature's own units.
v1::SignatureMotif Describe(std::span<const float> values, int64_t positives, double weight) {
  const auto mean = [](std::span<const float> part) {
    return std::accumulate(part.begin(), part.end(), 0.0) / static_cast<double>(part.size());
  };
  const double overall = mean(values);
  double squares = 0;
  for (const float value : values) squares += (value - overall) * (value - overall);
  // A class without the motif is given a thousandth of the overall mean, so the ratio is finite.
  const auto floored = [&](double class_mean) {
    return class_mean > 0 ? class_mean : overall / 1000;
  };
  v1::SignatureMotif motif;
  if (overall > 0) {
    motif.set_log2_enrichment(std::log2(floored(mean(values.first(positives))) /
                                        floored(mean(values.subspan(positives)))));
  }
  motif.set_auroc(AreasUnderCurves(values, positives).roc);
  motif.set_weight(weight * std::sqrt(squares / static_cast<double>(values.size())));
  return motif;
}

v1::Signature SignatureOf(const Sample& sample, const FeatureTable& table,
                          const MethodResults& results, const UnitResult& refit,
                          const std::optional<v1::Model>& model) {
  v1::Signature signature;
  signature.set_found(model.has_value());
  for (size_t rank = 0; rank < refit.ranking->columns.size(); ++rank) {
    v1::RankedMotif& ranked = *signature.add_ranking();
    ranked.set_motif(table.set.features(refit.ranking->columns[rank]).name());
    ranked.set_score(refit.ranking->scores[rank]);
  }
  for (const Metrics& point : MeanCurve(results.runs)) *signature.add_curve() = ToMessage(point);
  std::vector<int> chosen(table.values.cols);
  for (const UnitResult& run : results.runs) {
    for (const int32_t column : run.columns) ++chosen[column];
    signature.set_fits(signature.fits() + static_cast<int>(run.curve.size()));
    signature.set_separated_fits(signature.separated_fits() + static_cast<int>(run.separated));
  }
  if (!model) return signature;
  const Matrix<float> values(std::ssize(refit.columns), sample.size(), Uninitialized());
  GatherColumns(table.values, sample.rows, refit.columns, values);
  for (int j = 0; j < values.rows; ++j) {
    v1::SignatureMotif& motif = *signature.add_motifs();
    motif = Describe(values.Row(j), sample.positives, model->linear().weights(j));
    motif.set_motif(model->features().features(j).name());
    motif.set_stability(chosen[refit.columns[j]] / static_cast<double>(results.runs.size()));
  }
  return signature;
}

}  // namespace

Unit RefitUnit(const Study& study, int contrast, int method, const MethodResults& results) {
  return {.contrast = contrast,
          .method = method,
          .run = Unit::kRefit,
          .size = SizeOf(study, study.methods[method], results.runs)};
}

absl::StatusOr<Outcome> Conclude(const Study& study, int contrast_index,
                                 std::span<const MethodResults> methods, const Context& context) {
  const Contrast& contrast = study.contrasts[contrast_index];
  Outcome outcome;
  v1::ContrastResult& result = outcome.result;
  result.set_name(contrast.name);
  result.set_positives(static_cast<int>(contrast.sample.positives));
  result.set_controls(static_cast<int>(contrast.sample.controls()));
  result.set_groups(static_cast<int>(CountGroups(contrast.sample).all));
  std::vector<v1::Performance> independent;
  for (size_t index = 0; index < methods.size(); ++index) {
    const Method& method = study.methods[index];
    const MethodResults& results = methods[index];
    bool like_chance = false;
    if (!results.runs.empty()) {
      const v1::Performance& performance = *result.add_performances() =
          PerformanceOf(study, method, results.runs);
      like_chance = performance.has_low() && performance.low().auroc() <= 0.5;
    }
    if (method.keeps_calls) {
      ENSIG_ASSIGN_OR_RETURN(outcome.calls.emplace_back(),
                             CallsOf(study, contrast_index, results.runs));
    }
    if (!results.refit) continue;
    const UnitResult& refit = *results.refit;
    if (contrast.independent.size() > 0) {
      independent.push_back(PerformanceOf(study, method, {&refit, 1}));
      independent.back().set_independent(true);
    }
    if (method.baseline) continue;
    if (method.ranker == nullptr || !like_chance) {
      ENSIG_ASSIGN_OR_RETURN(outcome.model, ModelOf(study, results, refit, context));
    }
    if (method.ranker != nullptr) {
      *result.mutable_signature() = SignatureOf(contrast.sample, study.tables[method.feature_set],
                                                results, refit, outcome.model);
    }
  }
  result.mutable_performances()->Add(independent.begin(), independent.end());
  if (outcome.model) AddModelFacts(*outcome.model, result);
  return outcome;
}

v1::Metrics ToMessage(const Metrics& metrics) {
  v1::Metrics message;
  for (int metric = 0; metric < std::ssize(metrics); ++metric) {
    v1::Metrics::GetReflection()->SetDouble(&message, v1::Metrics::descriptor()->field(metric),
                                            metrics[metric]);
  }
  return message;
}

Metrics FromMessage(const v1::Metrics& message) {
  Metrics metrics{};
  for (int metric = 0; metric < std::ssize(metrics); ++metric) {
    metrics[metric] =
        v1::Metrics::GetReflection()->GetDouble(message, v1::Metrics::descriptor()->field(metric));
  }
  return metrics;
}

}  // namespace ensig
