#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "ensig/numeric/matrix.h"
#include "ensig/runtime/context.h"
#include "ensig/sampling/sample.h"

namespace ensig {

// All columns of a feature matrix, best first, each with the ranker's own score.
struct Ranking {
  std::vector<int32_t> columns;
  std::vector<double> scores;
};

// A greedy ranker needs to choose only the first `wanted` columns one by one. After a stop, the
// result is meaningless.
using Ranker = Ranking (*)(FloatView features, const Sample& sample, int64_t wanted,
                           const Context& context);

absl::StatusOr<Ranker> FindRanker(std::string_view name);

// By the weights of a class-weighted ridge regression on standardised features, the most positive
// first. The penalty is the number of features, which is 1 for records of unit length.
Ranking RankByLinearWeight(FloatView features, const Sample& sample, const Context& context);

}  // namespace ensig
