#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "ensig/features/design.h"
#include "src/ranking/rankers.h"

namespace ensig {

// A Cholesky pass over the Gram matrix of [intercept, features, label], pivoted on the label. Given
// the chosen columns, adding column j lowers the ridge least-squares error by covariance[j]² /
// variance[j], both taken of the residuals. The score is that fall as a share of the first error.
Ranking RankForward(FloatView features, const Sample& sample, int64_t wanted,
                    const Context& context) {
  // Collinear features, such as A/T and C/G, tie but for rounding.
  constexpr double kTie = 1 + 1e-6;
  std::vector<int32_t> left(features.cols);
  std::iota(left.begin(), left.end(), 0);
  const Matrix<double> upper =
      WeightedGram(Standardize(features, sample, left).matrix, sample, /*ridge=*/1, context);
  if (context.stopped()) return {};
  const int64_t size = upper.rows;
  const int64_t label = size - 1;
  const Eigen::Map<Eigen::MatrixXd, 0, Eigen::OuterStride<>> lower(
      upper.data, size, size, Eigen::OuterStride<>(upper.stride));
  const auto gram_column = [&](int64_t j) {
    Eigen::VectorXd column(size);
    column << lower.row(j).head(j).transpose(), lower.col(j).tail(size - j);
    return column;
  };

  wanted = std::min(wanted, features.cols);
  Eigen::VectorXd variance = lower.diagonal();
  Eigen::VectorXd covariance = gram_column(label);
  Eigen::MatrixXd factor(size, wanted + 1);
  const auto eliminate = [&](int64_t step, int64_t j) {
    factor.col(step) =
        (gram_column(j) - factor.leftCols(step) * factor.row(j).head(step).transpose()) /
        std::sqrt(variance[j]);
    variance -= factor.col(step).cwiseAbs2();
    covariance -= factor.col(step) * factor(label, step);
  };
  eliminate(0, 0);
  const double first_error = variance[label];
  const auto gain = [&](int32_t column) {
    return covariance[column + 1] * covariance[column + 1] / variance[column + 1] / first_error;
  };

  Ranking ranking;
  const auto append = [&](int32_t column) {
    ranking.columns.push_back(column);
    ranking.scores.push_back(gain(column));
  };
  for (int64_t step = 1; step <= wanted && !context.stopped(); ++step) {
    const double most = gain(std::ranges::max(left, {}, gain));
    const auto best =
        std::ranges::find_if(left, [&](int32_t column) { return gain(column) * kTie >= most; });
    append(*best);
    eliminate(step, *best + 1);
    left.erase(best);
  }
  std::ranges::stable_sort(left, std::greater(), gain);
  std::ranges::for_each(left, append);
  return ranking;
}

}  // namespace ensig
