#pragma once

#include <vector>

#include "ensig/features/lmers.h"
#include "ensig/learning/learner.h"

namespace ensig {

// score = bias + FocusedSum(weights, l-mers) / √K(x, x)
struct GappedFit {
  LmerTable weights;
  double bias = 0;
  v1::GappedSettings settings;
  int products = 0;
  bool unconverged = false;
  std::vector<float> held_out;  // From the tuning, if there was any.
};

// The dataset's one column is 1 / √K(x, x).
absl::StatusOr<GappedFit> FitGapped(const Lesson& lesson, const Context& context);

}  // namespace ensig
