#include "src/learning/svm_solver.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <utility>

#include "ensig/numeric/products.h"

// A sequence kernel has a few eigenvalues that grow with the data (composition, repeat families)
// over a narrow bulk. Plain projected gradients would need more products as the data grows. Here
// each product adds a column to a low-rank factor that is exact along the steps taken so far, so it
// soon holds those few, and each step minimises that model exactly within the constraints.
namespace ensig {
namespace {

constexpr int64_t kMaxColumns = 48;
constexpr int kMaxProducts = 2000;
// Among this many records, a few near-copies would take most of the products, and move no score.
constexpr int64_t kLarge = 50'000;

using Eigen::VectorXd;
using Rows = Eigen::Map<Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>, 0,
                        Eigen::OuterStride<>>;

Rows AsEigen(MatrixView<float> view) {
  return {view.data, view.rows, view.cols, Eigen::OuterStride<>(view.stride)};
}

VectorXd Times(MatrixView<float> rows, const VectorXd& z) {
  return (AsEigen(rows) * z.cast<float>()).cast<double>();
}

// rowsᵀ v, and rowsᵀ rows over the rows that pass `use`. Chunks are summed in double precision.
constexpr int64_t kChunk = 256;

VectorXd TransposedTimes(MatrixView<float> rows, const VectorXd& v) {
  VectorXd sum = VectorXd::Zero(rows.cols);
  for (int64_t top = 0; top < rows.rows; top += kChunk) {
    const int64_t count = std::min(kChunk, rows.rows - top);
    sum += (AsEigen(rows.Rows(top, count)).transpose() * v.segment(top, count).cast<float>())
               .cast<double>();
  }
  return sum;
}

template <typename Use>
Eigen::MatrixXd Gram(MatrixView<float> rows, Use use) {
  Eigen::MatrixXd sum = Eigen::MatrixXd::Zero(rows.cols, rows.cols);
  const Matrix<float> chunk(kChunk, rows.cols);
  const Matrix<float> part(rows.cols, rows.cols);
  for (int64_t i = 0; i < rows.rows;) {
    int64_t count = 0;
    for (; i < rows.rows && count < kChunk; ++i) {
      if (use(i)) std::copy_n(rows[i], rows.cols, chunk[count++]);
    }
    MultiplyTransposed(chunk.Rows(0, count), chunk.Rows(0, count), part);
    sum += AsEigen(part).cast<double>();
  }
  return sum;
}

}  // namespace

SvmSolver::SvmSolver(int64_t records, int64_t positives, Product product)
    : product_(std::move(product)),
      labels_(VectorXd::Constant(records, -1)),
      beta_(VectorXd::Zero(records)),
      factor_(records, kMaxColumns) {
  labels_.head(positives).setOnes();
  gradient_ = -labels_;
  AsEigen(factor_).col(0).setOnes();
}

// With multipliers z for Σβ = 0 and for Uᵀ step, the model separates by record: each step is
// −(gradient + factor · z) / rest, clamped. Newton's method finds z on that concave dual.
VectorXd SvmSolver::ModelStep(const VectorXd& low, const VectorXd& high) {
  const MatrixView<float> factor = factor_.Cols(0, columns_);
  VectorXd prior = VectorXd::Ones(columns_);
  prior[0] = 0;
  VectorXd z = VectorXd::Zero(columns_);
  z[0] = bias_;
  VectorXd pull = gradient_.array() + bias_;
  const auto step_at = [&](const auto& force) {
    return (force / -rest_).cwiseMax(low).cwiseMin(high);
  };
  const double imbalance = beta_.sum();
  for (int iteration = 0; iteration < 30; ++iteration) {
    const VectorXd step = step_at(pull);
    VectorXd slope = TransposedTimes(factor, step) - prior.cwiseProduct(z);
    slope[0] += imbalance;
    Eigen::MatrixXd hessian =
        Gram(factor, [&](int64_t i) { return step[i] > low[i] && step[i] < high[i]; }) / rest_;
    hessian.diagonal() += prior;
    hessian(0, 0) += 0.1 / rest_;
    const VectorXd direction = hessian.ldlt().solve(slope);
    const double gain = direction.dot(slope);
    if (gain <= 1e-6 * rest_ * step.squaredNorm() && iteration > 0) break;
    const VectorXd change = Times(factor, direction);
    // The slope along the direction falls monotonically, so halve until it is not far below zero.
    const auto slope_at = [&](double t) {
      return change.dot(step_at(pull + t * change)) + direction[0] * imbalance -
             direction.dot(prior.cwiseProduct(z + t * direction));
    };
    double length = 1;
    while (length > 1e-6 && slope_at(length) < -gain / 2) length /= 2;
    z += length * direction;
    pull += length * change;
  }
  bias_ = z[0];
  return step_at(pull);
}

// One step of a Cholesky factorisation of K, pivoted on `step`.
void SvmSolver::Learn(const VectorXd& step, const VectorXd& image) {
  if (columns_ == kMaxColumns) {
    // Keeps the stronger half.
    const MatrixView<float> all = factor_;
    const Eigen::MatrixXd gram = Gram(all, [](int64_t) { return true; });
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> axes(
        gram.bottomRightCorner(kMaxColumns - 1, kMaxColumns - 1));
    columns_ = kMaxColumns * 2 / 3;
    const Matrix<float> turn(kMaxColumns, columns_);
    turn[0][0] = 1;
    AsEigen(turn).bottomRightCorner(kMaxColumns - 1, columns_ - 1) =
        axes.eigenvectors().rightCols(columns_ - 1).cast<float>();
    Matrix<float> turned(all.rows, kMaxColumns);
    Multiply(all, turn, turned.Cols(0, columns_));
    factor_ = std::move(turned);
  }
  const MatrixView<float> factor = factor_.Cols(0, columns_);
  VectorXd known = TransposedTimes(factor, step);
  known[0] = 0;
  const double curvature = step.dot(image);
  const double unexplained = curvature - known.squaredNorm();
  // The kernel has slightly negative eigenvalues, and rounding error.
  if (unexplained <= 1e-4 * std::abs(curvature)) return;
  VectorXd column = (image - Times(factor, known)) / std::sqrt(unexplained);
  // A constant changes nothing where Σβ = 0.
  column.array() -= column.mean();
  AsEigen(factor_).col(columns_++) = column.cast<float>();
  rest_ = std::clamp(unexplained / step.squaredNorm(), rest_ / 4, rest_ * 4);
}

bool SvmSolver::Solve(const VectorXd& costs, double tolerance, const Context& context) {
  const VectorXd low = costs.cwiseProduct(labels_).cwiseMin(0);
  const VectorXd high = costs.cwiseProduct(labels_).cwiseMax(0);
  for (int products = 0; products < kMaxProducts && !context.stopped(); ++products) {
    const VectorXd step = ModelStep(low - beta_, high - beta_);
    const VectorXd pull = gradient_.array() + bias_;
    // Under new costs, the first step must be taken whole to meet them.
    const bool feasible =
        (beta_.cwiseMax(low).cwiseMin(high) - beta_).lpNorm<Eigen::Infinity>() < 1e-9;
    const VectorXd violation = pull.cwiseMax(beta_ - high).cwiseMin(beta_ - low);

    const bool settled = violation.lpNorm<Eigen::Infinity>() < tolerance ||
                         (violation.size() >= kLarge &&
                          violation.norm() < std::sqrt(violation.size()) * tolerance / 2);
    if (feasible && products > 0 && settled) return true;
    const VectorXd image = product_(step);
    const double curvature = step.dot(image);
    const double length =
        feasible && curvature > 0 ? std::clamp(-pull.dot(step) / curvature, 0.0, 1.0) : 1;
    beta_ += length * step;
    gradient_ += length * image;
    Learn(step, image);
    if (length == 0) return settled;
  }
  return false;
}

}  // namespace ensig
