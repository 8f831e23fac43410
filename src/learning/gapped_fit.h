#pragma once

#include <vector>

#include "ensig/features/lmers.h"
#include "ensig/learning/learner.h"

namespace ensig {

// score = bias + Σ weights[l-mer] / √K(x, x)
struct GappedFit {
  LmerTable weights;
  double bias = 0;
  double cost = 1;
  double smoothing = 1;
  int products = 0;
  std::vector<float> held_out;  // From the tuning, if there was any.
};

// The dataset's one column is 1 / √K(x, x).
absl::StatusOr<GappedFit> FitGapped(const Lesson& lesson, const Context& context);

}  // namespace ensig
