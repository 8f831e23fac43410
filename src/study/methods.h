#pragma once

#include "ensig/study/feature_source.h"
#include "ensig/study/study.h"

namespace ensig {

// One of a spec's feature sets. With a chooser, `loaded` holds the candidates.
struct MethodFeatures {
  std::string name;
  LoadedFeatures loaded;
  Chooser chooser = nullptr;
};

absl::StatusOr<std::vector<MethodFeatures>> LoadMethodFeatures(const v1::StudySpec& spec);

// Adds the tables and methods of a study that has its contrasts. The baselines come last.
absl::Status PlanMethods(Study& study, std::span<const MethodFeatures> feature_sets);

}  // namespace ensig
