#include "src/study/method_spec.h"

#include <algorithm>
#include <set>

#include "ensig/features/feature_set.h"
#include "ensig/genome/fragments.h"
#include "ensig/learning/learner.h"
#include "ensig/ranking/ranker.h"
#include "ensig/runtime/limits.h"
#include "ensig/study/consensus.h"
#include "ensig/study/feature_source.h"
#include "ensig/study/spec.h"

namespace ensig {
namespace {

bool Uses(const v1::StudySpec& spec, const char* learner) {
  return std::ranges::count(spec.learners(), learner) > 0;
}

bool IsOnlyGapped(const v1::StudySpec& spec) {
  return spec.learners_size() == 1 && Uses(spec, "gapped");
}

// How many of each an analysis takes.
struct Most {
  int features = 0;
  int learners = 0;
  int rankers = 0;
};

absl::Status CheckCounts(const v1::StudySpec& spec, const Most& most) {
  ENSIG_RETURN_IF_ERROR(
      CheckRange("here, the number of --features", spec.features_size(), 0, most.features));
  ENSIG_RETURN_IF_ERROR(
      CheckRange("here, the number of --learner names", spec.learners_size(), 0, most.learners));
  return CheckRange("here, the number of --ranker names", spec.rankers_size(), 0, most.rankers);
}

absl::Status CheckNames(const v1::StudySpec& spec) {
  std::set<std::string> seen;
  const auto once = [&](std::string_view flag, const std::string& name) {
    return seen.insert(name).second ? absl::OkStatus() : BadInput("{} names {} twice", flag, name);
  };
  for (const v1::Features& features : spec.features()) {
    if (features.has_file()) continue;
    if (!IsChosenInRuns(features)) ENSIG_RETURN_IF_ERROR(NamedFeatures(features.name()).status());
    ENSIG_RETURN_IF_ERROR(once("--features", features.name()));
  }
  for (const std::string& name : spec.learners()) {
    ENSIG_RETURN_IF_ERROR(FindLearner(name).status());
    ENSIG_RETURN_IF_ERROR(once("--learner", name));
  }
  for (const std::string& name : spec.rankers()) {
    ENSIG_RETURN_IF_ERROR(FindRanker(name).status());
    ENSIG_RETURN_IF_ERROR(once("--ranker", name));
  }
  return absl::OkStatus();
}

absl::Status ResolveRanking(v1::StudySpec& spec) {
  if (!FindsSignatures(spec) &&
      std::ranges::count(spec.features(), "signature", &v1::Features::name) == 0) {
    return spec.rankers().empty() && !spec.has_max_size() && !spec.has_keep()
               ? absl::OkStatus()
               : BadInput("--ranker, --max-size and --keep need --features signature");
  }
  if (spec.rankers().empty()) spec.add_rankers(IsPublished(spec) ? "gini" : "forward");
  if (!spec.has_max_size()) spec.set_max_size(400);
  if (!spec.has_keep()) spec.set_keep(0.95);
  ENSIG_RETURN_IF_ERROR(CheckRange("--max-size", spec.max_size(), 1, kMaxFeatures));
  return CheckRange("--keep", spec.keep(), 0, 1);
}

absl::Status ResolveSignature(v1::StudySpec& spec) {
  if (spec.features().empty()) spec.add_features()->set_name(DefaultFeatures(spec.protocol()));
  if (IsChosenInRuns(spec.features(0)))
    return BadInput("--features {} is for compare and train", spec.features(0).name());
  if (!spec.has_runs()) spec.set_runs(IsPublished(spec) ? 300 : 50);
  ENSIG_RETURN_IF_ERROR(CheckRange("--runs", spec.runs(), 1, kMaxRuns));
  return CheckCounts(spec, {.features = 1, .rankers = 8});
}

absl::Status ResolveTraining(v1::StudySpec& spec) {
  if (spec.learners().empty()) spec.add_learners("logistic");

  if (!Uses(spec, "gapped") && spec.features().empty())
    spec.add_features()->set_name(DefaultFeatures(spec.protocol()));
  if (spec.test().has_positives() != spec.test().has_controls()) {
    return BadInput("--test-positives and --test-controls go together");
  }
  if (!spec.has_runs()) spec.set_runs(1);
  ENSIG_RETURN_IF_ERROR(CheckRange("--runs", spec.runs(), 0, kMaxRuns / kFolds));
  return CheckCounts(spec, {.features = 1, .learners = 1, .rankers = 1});
}

absl::Status ResolveComparison(v1::StudySpec& spec) {
  if (spec.features().empty() && !IsOnlyGapped(spec)) {
    spec.add_features()->set_name("signature");
    for (const char* name : {"deep-like", "lee-like", "yanez-like"}) {
      if (spec.rankers_size() < 2) spec.add_features()->set_name(name);
    }
  }
  if (spec.learners().empty()) {
    for (const char* name : {"logistic", "knn", "bagged"}) spec.add_learners(name);
  }
  if (spec.grid() && (spec.has_trees() || spec.has_neighbors())) {
    return BadInput("--grid chooses --trees and --neighbors itself");
  }
  if (!spec.has_runs()) spec.set_runs(100);
  ENSIG_RETURN_IF_ERROR(CheckRange("--runs", spec.runs(), 1, kMaxRuns));
  return CheckCounts(spec, {.features = 16, .learners = 8, .rankers = 8});
}

absl::Status ResolveConsensus(v1::StudySpec& spec) {
  v1::ConsensusOptions& options = *spec.mutable_consensus();
  if (options.widths().empty()) options.add_widths(500);
  if (!spec.has_runs()) spec.set_runs(1);
  ENSIG_RETURN_IF_ERROR(CheckRange("--runs", spec.runs(), 0, 1));
  for (auto* values :
       {options.mutable_shared(), options.mutable_unique(), options.mutable_widths()}) {
    const std::set<int> distinct(values->begin(), values->end());
    values->Assign(distinct.begin(), distinct.end());
  }
  ENSIG_RETURN_IF_ERROR(CheckRange("the number of widths", options.widths_size(), 1, 50));
  for (const int width : options.widths()) {
    ENSIG_RETURN_IF_ERROR(CheckRange("--width", width, 10, 100'000));
  }
  const bool only_fragments =
      spec.runs() == 0 && options.shared().empty() && options.unique().empty();
  if (only_fragments) return absl::OkStatus();
  if (!spec.has_genome() || options.shared().empty() || options.unique().empty()) {
    return BadInput(
        "--genome, --shared and --unique are required, unless --runs 0 asks only for the "
        "fragments");
  }
  for (const int shared : options.shared()) {
    ENSIG_RETURN_IF_ERROR(CheckRange("--shared", shared, 2, kMaxCallers));
  }
  for (const int unique : options.unique()) {
    ENSIG_RETURN_IF_ERROR(CheckRange("--unique, which is below --shared,", unique, 1,
                                     std::ranges::max(options.shared()) - 1));
  }
  ENSIG_RETURN_IF_ERROR(CheckRange("the number of contrasts",
                                   std::ssize(kConsensusKinds) * kDownSamplings *
                                       options.widths_size() * options.shared_size() *
                                       options.unique_size(),
                                   1, kMaxContrasts));
  for (const int k : spec.features().empty() ? std::vector{3, 4} : std::vector<int>()) {
    spec.add_features()->set_name(
        fmt::format("kmers:{}{}", k, IsPublished(spec) ? ":stranded" : ""));
  }
  if (spec.learners().empty()) spec.add_learners("forest");
  if (Uses(spec, "gapped")) return BadInput("a consensus takes no --learner gapped");
  return CheckCounts(spec, {.features = 8, .learners = 1, .rankers = 1});
}

absl::Status ResolveGapped(v1::StudySpec& spec) {
  v1::GappedSettings& options = *spec.mutable_gapped()->mutable_settings();
  v1::GappedKernel& kernel = *spec.mutable_gapped()->mutable_kernel();
  if (!kernel.has_l()) kernel.set_l(11);
  if (!kernel.has_k()) kernel.set_k(std::min(7, kernel.l()));
  if (!kernel.has_d()) kernel.set_d(std::min(3, kernel.l() - kernel.k()));
  if (IsPublished(spec) && !options.has_cost()) options.set_cost(1);
  if (IsPublished(spec) && !options.has_smoothing()) options.set_smoothing(1);
  if (IsPublished(spec) && !options.has_focus()) options.set_focus(0);
  ENSIG_RETURN_IF_ERROR(CheckRange("--focus", options.focus(), 0, 10));
  if (options.has_cost()) ENSIG_RETURN_IF_ERROR(CheckRange("-C", options.cost(), 0.001, 1000));
  if (options.has_smoothing()) {
    ENSIG_RETURN_IF_ERROR(CheckRange("--smoothing", options.smoothing(), 0.05, 1));
  }
  return CheckKernel(kernel);
}

absl::Status CheckLearnerOptions(const v1::StudySpec& spec) {
  if (spec.has_gapped() && !Uses(spec, "gapped")) {
    return BadInput("-l, -k, -d, -C, --smoothing and --focus need --learner gapped");
  }
  if ((spec.has_trees() || spec.importance()) && !Uses(spec, "forest") && !Uses(spec, "bagged")) {
    return BadInput("--trees and --importance need --learner forest or bagged");
  }
  if (spec.has_neighbors() && !Uses(spec, "knn"))
    return BadInput("--neighbors needs --learner knn");
  if (spec.has_trees()) ENSIG_RETURN_IF_ERROR(CheckRange("--trees", spec.trees(), 1, 10'000));
  return spec.has_neighbors() ? CheckRange("--neighbors", spec.neighbors(), 1, 1000)
                              : absl::OkStatus();
}

}  // namespace

absl::Status ResolveMethods(v1::StudySpec& spec) {
  const auto is = [&](v1::Analysis analysis) { return spec.analysis() == analysis; };
  if (spec.grid() && !is(v1::ANALYSIS_COMPARE)) return BadInput("only compare takes --grid");
  if ((spec.has_test() || spec.importance()) && !is(v1::ANALYSIS_TRAIN)) {
    return BadInput("only train takes --test-positives and --importance");
  }
  if (FindsSignatures(spec)) ENSIG_RETURN_IF_ERROR(ResolveSignature(spec));
  if (is(v1::ANALYSIS_TRAIN)) ENSIG_RETURN_IF_ERROR(ResolveTraining(spec));
  if (is(v1::ANALYSIS_COMPARE)) ENSIG_RETURN_IF_ERROR(ResolveComparison(spec));
  if (is(v1::ANALYSIS_CONSENSUS)) ENSIG_RETURN_IF_ERROR(ResolveConsensus(spec));
  if (is(v1::ANALYSIS_CONTROLS) || is(v1::ANALYSIS_ENRICH)) {
    if (spec.has_runs()) return BadInput("this analysis fits no model, so it takes no --runs");
    ENSIG_RETURN_IF_ERROR(CheckCounts(spec, {}));
  }
  if (IsOnlyGapped(spec) && !spec.features().empty())
    return BadInput("--learner gapped takes -l, -k and -d, not --features");
  ENSIG_RETURN_IF_ERROR(ResolveRanking(spec));
  ENSIG_RETURN_IF_ERROR(CheckNames(spec));
  ENSIG_RETURN_IF_ERROR(CheckLearnerOptions(spec));
  return Uses(spec, "gapped") ? ResolveGapped(spec) : absl::OkStatus();
}

}  // namespace ensig
