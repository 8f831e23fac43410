#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "ensig/study/study.h"

namespace ensig {

// Groups these rows of the study's records as its spec says, and applies the protocol's rule for
// sequences that are in both classes. With `paired`, each control was made from the positive at the
// same position.
absl::StatusOr<Sample> GroupedSample(Study& study, std::span<const int32_t> positives,
                                     std::span<const int32_t> controls, bool paired);

// The independent test of a contrast, under the protocol's rule for records that it shares with
// the training data.
absl::StatusOr<Sample> IndependentSample(Study& study, const Sample& training,
                                         std::span<const int32_t> positives,
                                         std::span<const int32_t> controls);

// Rows of the study's records. Made controls stand at the positions of their positives.
struct RecordSet {
  std::string name;
  std::vector<int32_t> positives;
  std::vector<int32_t> controls;
};

// Adds a contrast if it can be split. If not, a study of several sets lists it as skipped, and any
// other is refused.
absl::Status AddOrSkip(Study& study, Contrast contrast);
// The same for each set against its controls. Refuses a study in which all are skipped.
absl::Status AddContrasts(Study& study, std::span<const RecordSet> sets);
absl::Status CheckAnyContrast(const Study& study);

// Refuses a contrast that has too few groups for the study's runs.
absl::Status CheckSplittable(const Study& study, const Contrast& contrast);

}  // namespace ensig
