#include "ensig/study/outcome.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ensig/runtime/status.h"
#include "src/study/performance.h"
#include "src/study/saved_model.h"
#include "src/study/signature.h"

namespace ensig {
namespace {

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

// The runs' test scores at the reported size.
absl::StatusOr<std::vector<HeldOutScores>> HeldOutOf(const Study& study,
                                                     std::span<const UnitResult> runs,
                                                     const UnitResult& refit,
                                                     const Context& context) {
  std::vector<HeldOutScores> scores;
  if (!study.validation.sees_test) {
    for (const UnitResult& run : runs) scores.push_back(run.held_out);
    return scores;
  }
  Unit unit = refit.unit;
  for (unit.run = 0; unit.run < std::min(study.validation.runs, kRepeatedRuns); ++unit.run) {
    ENSIG_ASSIGN_OR_RETURN(RankedUnit ranked, RankUnit(study, unit, refit.ranking, context));
    ENSIG_ASSIGN_OR_RETURN(
        const TrainedUnit trained,
        TrainUnit(study, std::make_shared<RankedUnit>(std::move(ranked)), context));
    ENSIG_ASSIGN_OR_RETURN(const UnitResult result, EvaluateUnit(study, trained, context));
    scores.push_back(result.held_out);
  }
  return scores;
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
    if (method.compared) outcome.runs.push_back(ReportedRuns(study, method, results.runs));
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
    ENSIG_ASSIGN_OR_RETURN(const std::vector<HeldOutScores> held_out,
                           HeldOutOf(study, results.runs, refit, context));
    if (!results.runs.empty()) {
      const double controls = static_cast<double>(result.controls()) / result.positives();
      *result.mutable_tradeoff() =
          TradeoffOf(held_out, study.validation.down_sample ? 1 : controls);
    }
    if (!method.sweeps() || !like_chance) {
      ENSIG_ASSIGN_OR_RETURN(outcome.model, ModelOf(study, held_out, refit, context));
    }
    if (method.sweeps()) {
      *result.mutable_signature() = SignatureOf(contrast.sample, study.tables[method.feature_set],
                                                results, refit, outcome.model);
    }
  }
  result.mutable_performances()->Add(independent.begin(), independent.end());
  AddComparisons(outcome.runs, result);
  if (outcome.model) AddModelFacts(*outcome.model, result);
  return outcome;
}

}  // namespace ensig
