#include "src/study/methods.h"

#include <algorithm>
#include <numeric>

#include "ensig/features/feature_set.h"
#include "ensig/sequence/bases.h"
#include "ensig/study/spec.h"
#include "src/study/tuning.h"

namespace ensig {
namespace {

int AddTable(Study& study, const v1::FeatureSet& set) {
  for (int table = 0; table < std::ssize(study.tables); ++table) {
    if (study.tables[table].set.SerializeAsString() == set.SerializeAsString()) return table;
  }
  study.tables.push_back({.set = set, .encoder = Encoder(set)});
  return static_cast<int>(study.tables.size()) - 1;
}

absl::Status AddMethod(Study& study, Method method) {
  if (!method.ranker_name.empty()) {
    ENSIG_ASSIGN_OR_RETURN(method.ranker, FindRanker(method.ranker_name));
  }
  ENSIG_ASSIGN_OR_RETURN(method.learner, FindLearner(method.learner_name));
  method.tuned = study.spec.grid() && !method.learner->grid.empty();
  if (method.columns.empty()) {
    method.columns.resize(study.tables[method.feature_set].set.features_size());
    std::iota(method.columns.begin(), method.columns.end(), 0);
  }
  study.methods.push_back(std::move(method));
  return absl::OkStatus();
}

// Lower case means repeats only if each class has both cases.
bool IsSoftMasked(const Study& study) {
  std::array<Composition, 2> classes;
  for (const Contrast& contrast : study.contrasts) {
    for (int64_t at = 0; at < contrast.sample.size(); ++at) {
      classes[at < contrast.sample.positives ? 0 : 1] +=
          CompositionOf(study.records[contrast.sample.rows[at]].bases);
    }
    if (classes[0].soft_masked() && classes[1].soft_masked()) return true;
    // Every further contrast has the same records.
    if (study.spec.versus() == v1::VERSUS_OTHERS) break;
  }
  return false;
}

absl::Status AddBaselines(Study& study) {
  const v1::FeatureSet baselines = BaselineFeatures();
  const int table = AddTable(study, baselines);
  for (int32_t column = 0; column < baselines.features_size(); ++column) {
    const v1::Feature& feature = baselines.features(column);
    if (feature.measure() == v1::MEASURE_REPEAT && !IsSoftMasked(study)) continue;
    ENSIG_RETURN_IF_ERROR(AddMethod(study, {.name = feature.name(),
                                            .feature_set = table,
                                            .columns = {column},
                                            .learner_name = "logistic",
                                            .baseline = true,
                                            .refit = study.spec.has_test()}));
  }
  return absl::OkStatus();
}

absl::Status CheckUnseen(const Study& study, const LoadedFeatures& features) {
  const auto seen = std::ranges::count_if(
      std::span(study.fingerprints).first(study.first_made), [&](uint64_t fingerprint) {
        return std::ranges::binary_search(features.chosen_on, fingerprint);
      });
  if (seen == 0) return absl::OkStatus();
  return BadInput(
      "the motifs of {} were chosen on {} of these records, so testing them here would flatter "
      "them; use other records, for example with --drop-overlapping",
      features.set.name(), seen);
}

// One for each ranker that applies, and each learner that takes these features.
absl::Status AddMethodsOf(Study& study, const MethodFeatures& features) {
  using Names = std::vector<std::string>;
  const v1::StudySpec& spec = study.spec;
  const bool is_ranked = FindsSignatures(spec) || features.chooser == ChooseSignature;
  const Names rankers = is_ranked ? Names(spec.rankers().begin(), spec.rankers().end()) : Names{""};
  const Names learners = spec.learners().empty()
                             ? Names{"logistic"}
                             : Names(spec.learners().begin(), spec.learners().end());
  for (const std::string& ranker : rankers) {
    const int first = static_cast<int>(study.methods.size());
    for (const std::string& learner : learners) {
      if ((learner == "gapped") != features.loaded.set.features(0).has_kernel()) continue;
      ENSIG_RETURN_IF_ERROR(AddMethod(study, {.name = features.name,
                                              .feature_set = AddTable(study, features.loaded.set),
                                              .ranker_name = ranker,
                                              .chooser = features.chooser,
                                              .ranks_like = first,
                                              .learner_name = learner,
                                              .keeps_calls = spec.has_consensus()}));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<MethodFeatures>> LoadMethodFeatures(const v1::StudySpec& spec) {
  std::vector<MethodFeatures> all;
  for (const v1::Features& features : spec.features()) {
    v1::Features source = features;
    Chooser chooser = nullptr;
    if (IsChosenInRuns(features)) {
      chooser = features.name() == "signature" ? ChooseSignature : ChooseExtremes;
      source.set_name(chooser == ChooseSignature ? DefaultFeatures(spec.protocol()) : "kmers:6");
    }
    ENSIG_ASSIGN_OR_RETURN(LoadedFeatures loaded, LoadFeatures(source));
    std::string name = chooser != nullptr ? features.name() : loaded.set.name();
    all.push_back({std::move(name), std::move(loaded), chooser});
  }
  // Files of one name, such as two model.ensig, go by their paths.
  for (int i = 0; i < spec.features_size(); ++i) {
    const auto same_name = [&](const MethodFeatures& other) {
      return other.loaded.set.name() == all[i].name;
    };
    if (spec.features(i).has_file() && std::ranges::count_if(all, same_name) > 1)
      all[i].name = spec.features(i).file().name();
  }
  if (spec.has_gapped()) {
    const v1::FeatureSet set = GappedFeatures(spec.gapped().kernel());
    all.push_back({set.name(), {set}});
  }
  return all;
}

absl::Status PlanMethods(Study& study, std::span<const MethodFeatures> feature_sets) {
  for (const MethodFeatures& features : feature_sets) {
    ENSIG_RETURN_IF_ERROR(CheckUnseen(study, features.loaded));
    ENSIG_RETURN_IF_ERROR(AddMethodsOf(study, features));
  }
  const bool is_comparison =
      study.spec.analysis() == v1::ANALYSIS_COMPARE || study.spec.rankers_size() > 1;
  for (Method& method : study.methods) method.compared = is_comparison;
  study.methods.front().refit =
      FindsSignatures(study.spec) || study.spec.analysis() == v1::ANALYSIS_TRAIN;
  return study.validation.runs > 0 || study.spec.has_test() ? AddBaselines(study)
                                                            : absl::OkStatus();
}

}  // namespace ensig
