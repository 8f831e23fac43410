#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "ensig/features/design.h"
#include "ensig/numeric/matrix.h"
#include "ensig/runtime/context.h"
#include "ensig/sampling/sample.h"

namespace ensig {

// score = bias + Σ weights[j] · feature j, in the features' own units.
struct LinearWeights {
  double bias = 0;
  std::vector<double> weights;
};

// Logistic regressions on the first 1, 2, 3, … of a list of features, with an intercept and
// balanced class weights, fitted together.
class Sweep {
 public:
  struct Options {
    // The penalty ridge · ½‖w‖² on standardised features; 1 is scikit-learn's C = 1. With none, a
    // feature that is a combination of those before it gets weight 0.
    double ridge = 0;
    // Smaller models are not fitted.
    int64_t first_size = 1;
  };

  static absl::StatusOr<Sweep> Fit(FloatView features, const Sample& sample,
                                   std::span<const int32_t> columns, const Options& options,
                                   const Context& context);

  // How many fits had no maximum, and ended at a mean training log-loss under 0.001.
  int64_t separated() const { return separated_; }

  // Calls `visit` for each size, smallest first, with the log-odds of `rows`.
  void Score(FloatView features, std::span<const int32_t> rows, const Context& context,
             absl::FunctionRef<void(int64_t size, std::span<const float> scores)> visit) const;

  // Whether this size has the model of the one before: its feature adds nothing, or that was
  // already separated.
  bool Repeats(int64_t size) const;
  LinearWeights Weights(int64_t size) const;

 private:
  Sweep() = default;

  Scaling scaling_;
  Matrix<float> weights_;  // A row a size: the intercept, then standardised weights.
  int64_t first_size_ = 1;
  int64_t separated_ = 0;
};

}  // namespace ensig
