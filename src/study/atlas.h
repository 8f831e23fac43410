#pragma once

#include "src/study/contrast.h"

namespace ensig {

// Adds a contrast for each cell type and, against controls, one for all of them together.
absl::Status PlanAtlas(Study& study, std::span<const RecordSet> sets, const Budget& budget,
                       const Context& context);

// Of two sets of these sizes; 0 if both are empty.
inline float JaccardIndex(double shared, double first, double second) {
  return first + second > 0 ? static_cast<float>(shared / (first + second - shared)) : 0;
}

}  // namespace ensig
