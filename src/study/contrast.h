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

// Refuses a contrast that has too few groups for the study's runs.
absl::Status CheckSplittable(const Study& study, const Contrast& contrast);

}  // namespace ensig
