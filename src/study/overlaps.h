#pragma once

#include "src/study/contrast.h"

namespace ensig {

// How the positives of several sets meet. Two records meet if their intervals overlap, or if their
// sequences are equal on either strand.
struct Overlaps {
  // [a][b]: how many records of set a meet one of set b.
  std::vector<std::vector<int64_t>> counts;
  // For each set, its rows that meet nothing in another set.
  std::vector<std::vector<int32_t>> exclusive;
};

Overlaps OverlapsOf(const Study& study, std::span<const RecordSet> sets, const Context& context);

}  // namespace ensig
