#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <functional>

#include "ensig/numeric/matrix.h"
#include "ensig/runtime/context.h"

namespace ensig {

// The dual of a support vector machine, for a kernel that is known only through its products:
// minimise ½ βᵀKβ − yᵀβ, with Σβ = 0 and each yβ in [0, its cost].
//
// It keeps its solution and what it has learnt of K, so that a second call with other costs, such
// as another C or another fold, starts warm.
class SvmSolver {
 public:
  using Product = std::function<Eigen::VectorXd(const Eigen::VectorXd&)>;

  // The first `positives` labels are +1, and the rest −1.
  SvmSolver(int64_t records, int64_t positives, Product product);

  // Ends when no record's margin is more than `tolerance` from what its β requires, or in a large
  // problem when their root mean square is under half of it. False if it gave up before that. A
  // record with cost 0 is held out, and still gets a score.
  bool Solve(const Eigen::VectorXd& costs, double tolerance, const Context& context);

  const Eigen::VectorXd& coefficients() const { return beta_; }
  double bias() const { return bias_; }
  Eigen::VectorXd Scores() const { return (gradient_ + labels_).array() + bias_; }

 private:
  Eigen::VectorXd ModelStep(const Eigen::VectorXd& low, const Eigen::VectorXd& high);
  void Learn(const Eigen::VectorXd& step, const Eigen::VectorXd& image);

  Product product_;
  Eigen::VectorXd labels_;
  Eigen::VectorXd beta_;
  Eigen::VectorXd gradient_;  // Kβ − y
  double bias_ = 0;
  // K is modelled as U Uᵀ + rest · I. Column 0 of `factor_` is all ones, and U follows.
  Matrix<float> factor_;
  int64_t columns_ = 1;
  double rest_ = 1;
};

}  // namespace ensig
