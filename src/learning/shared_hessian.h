#pragma once

#include <span>
#include <vector>

#include "ensig/runtime/context.h"
#include "src/learning/logistic_loss.h"

namespace ensig {

// One approximate Hessian, Σ curvature · row rowᵀ, for all the nested problems: the leading blocks
// of its Cholesky factor serve every dimension. Each record's curvature dates from some earlier
// point of the solver. It is brought up to date in two ways: cheaply, for the few records whose
// leverage makes theirs matter, and for all records once slow progress has cost enough.
class SharedHessian {
 public:
  // `rows` are whitened, so a row's squared length is its leverage.
  SharedHessian(FloatView rows, const Objective& objective);

  // Makes the factor cover `width` columns. `curvatures`, one a record, are the present ones, or
  // empty if they are not known. `is_slow` says that the solver needs more passes than it would
  // with an exact Hessian.
  void Update(int64_t width, std::span<const float> curvatures, bool is_slow,
              const Context& context);

  FloatView factor() const { return factor_; }

 private:
  // In passes over the data: this many rows and a factor, against two products of kLanes columns.
  double Cost(int64_t rows) const;
  int64_t height() const { return records_ + (has_ridge_ ? width_ - 1 : 0); }
  void Extend(int64_t known, const Context& context);
  bool Correct(std::span<const float> curvatures);
  void Add(FloatView rows, const float* weights, int64_t first_column);

  FloatView rows_;
  int64_t records_;
  bool has_ridge_;
  int64_t width_ = 0;
  std::vector<float> weights_;  // Each row's curvature, as the sum has it.
  std::vector<float> leverages_;
  double slow_passes_ = 0;
  Matrix<float> sum_;
  Matrix<float> factor_;
  Matrix<float> gathered_;
  Matrix<float> weighted_;
};

}  // namespace ensig
