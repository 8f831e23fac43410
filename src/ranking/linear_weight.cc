#include <Eigen/Core>
#include <algorithm>
#include <numeric>

#include "ensig/features/design.h"
#include "ensig/ranking/ranker.h"

namespace ensig {

// Conjugate gradients on (XᵀSX + ridge) w = XᵀSy. With thousands of features, that takes far less
// than the Gram matrix would.
Ranking RankByLinearWeight(FloatView features, const Sample& sample, const Context& context) {
  constexpr int kMaxIterations = 200;
  constexpr float kSettled = 1e-6F;  // Of the squared residual.
  Ranking ranking{.columns = std::vector<int32_t>(features.cols)};
  std::iota(ranking.columns.begin(), ranking.columns.end(), 0);
  const Design design = Standardize(features, sample, ranking.columns);
  const int64_t width = features.cols + 1;
  // Xᵀ S f, where f gives a number for each row while that is in cache.
  const auto gather = [&](auto of_row) {
    Eigen::VectorXf sum = Eigen::VectorXf::Zero(width);
    for (int64_t i = 0; i < sample.size(); ++i) {
      const Eigen::Map<const Eigen::VectorXf, Eigen::Aligned64> row(design.matrix[i], width);
      const double weight =
          i < sample.positives ? sample.positive_weight() : sample.control_weight();
      sum += static_cast<float>(weight * of_row(i, row)) * row;
    }
    return sum;
  };
  Eigen::VectorXf weights = Eigen::VectorXf::Zero(width);
  Eigen::VectorXf residual =
      gather([&](int64_t i, const auto&) { return design.matrix[i][width]; });
  Eigen::VectorXf direction = residual;
  const float enough = kSettled * residual.squaredNorm();
  for (int iteration = 0;
       iteration < kMaxIterations && residual.squaredNorm() > enough && !context.stopped();
       ++iteration) {
    Eigen::VectorXf image = gather([&](int64_t, const auto& row) { return row.dot(direction); });
    image.tail(features.cols) += static_cast<float>(features.cols) * direction.tail(features.cols);
    const float before = residual.squaredNorm();
    const float step = before / direction.dot(image);
    weights += step * direction;
    residual -= step * image;
    direction = residual + residual.squaredNorm() / before * direction;
  }
  std::ranges::stable_sort(ranking.columns, {},
                           [&](int32_t column) { return -weights[column + 1]; });
  for (const int32_t column : ranking.columns) ranking.scores.push_back(weights[column + 1]);
  return ranking;
}

}  // namespace ensig
