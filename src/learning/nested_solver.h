#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ensig/numeric/matrix.h"
#include "ensig/runtime/context.h"
#include "src/learning/logistic_loss.h"

namespace ensig {

struct NestedSolution {
  Matrix<float> coefficients;  // A column a problem.
  std::vector<bool> separated;
};

// For each of the ascending `dimensions`, minimises the objective of rows · b over vectors b that
// use only that many leading columns. Penalty row k must be zero up to column k.
NestedSolution SolveNested(FloatView rows, const Objective& objective,
                           std::span<const int64_t> dimensions, const Context& context);

}  // namespace ensig
