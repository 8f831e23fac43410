#include <algorithm>
#include <cmath>
#include <numeric>

#include "ensig/features/design.h"
#include "ensig/numeric/products.h"
#include "src/ranking/rankers.h"

namespace ensig {
namespace {

// The mutual information of any two variables: the features, cut into three states at z = ±1, and
// then the label. Each has two indicator columns, low and high, so one Gram matrix holds all
// joint counts. Floats count exactly up to 2²⁴.
class Information {
 public:
  Information(FloatView design, const Context& context)
      : counts_(2 * (design.cols - 1), 2 * (design.cols - 1)), terms_(design.rows + 1) {
    constexpr int64_t kChunk = 128;
    const Matrix<float> chunk(kChunk, counts_.cols);
    const int64_t label = design.cols - 2;
    for (int64_t first = 0; first < design.rows && !context.stopped(); first += kChunk) {
      const MatrixView<float> rows = chunk.Rows(0, std::min(kChunk, design.rows - first));
      for (int64_t i = 0; i < rows.rows; ++i) {
        const float* z = design[first + i] + 1;
        for (int64_t j = 0; j < label; ++j) {
          rows[i][2 * j] = z[j] < -1 ? 1 : 0;
          rows[i][2 * j + 1] = z[j] > 1 ? 1 : 0;
        }
        rows[i][2 * label] = z[label] > 0 ? 1 : 0;
      }
      AddUpperProduct<float>(rows, rows, counts_);
    }
    for (size_t n = 1; n < terms_.size(); ++n) terms_[n] = static_cast<double>(n) * std::log2(n);
  }

  // In bits, for two different variables.
  double Between(int64_t a, int64_t b) const {
    const auto count = [&](int64_t i, int64_t j) {
      return static_cast<int64_t>(counts_[std::min(i, j)][std::max(i, j)]);
    };
    const int64_t all = std::ssize(terms_) - 1;
    const auto states = [&](int64_t v) {
      const int64_t low = count(2 * v, 2 * v);
      const int64_t high = count(2 * v + 1, 2 * v + 1);
      return std::array{low, high, all - low - high};
    };
    const std::array<int64_t, 3> of_a = states(a);
    std::array<int64_t, 3> left_of_b = states(b);
    double sum = terms_[all];
    for (int s = 0; s < 3; ++s) sum -= terms_[of_a[s]] + terms_[left_of_b[s]];
    for (int s = 0; s < 2; ++s) {
      const int64_t low = count(2 * a + s, 2 * b);
      const int64_t high = count(2 * a + s, 2 * b + 1);
      const std::array joint = {low, high, of_a[s] - low - high};
      for (int t = 0; t < 3; ++t) {
        sum += terms_[joint[t]];
        left_of_b[t] -= joint[t];
      }
    }
    for (const int64_t joint : left_of_b) sum += terms_[joint];
    return sum / static_cast<double>(all);
  }

 private:
  Matrix<float> counts_;
  std::vector<double> terms_;  // n log n
};

}  // namespace

// Each step takes the feature whose information about the label most exceeds its mean information
// about the features already taken. That difference is its score.
Ranking RankByMrmr(FloatView features, const Sample& sample, int64_t wanted,
                   const Context& context) {
  constexpr double kTie = 1e-12;
  std::vector<int32_t> left(features.cols);
  std::iota(left.begin(), left.end(), 0);
  const Information information(Standardize(features, sample, left).matrix, context);
  if (context.stopped()) return {};
  std::vector<double> relevance(left.size());
  std::vector<double> redundancy(left.size());
  for (const int32_t column : left) relevance[column] = information.Between(column, features.cols);
  double taken = 0;
  const auto score = [&](int32_t column) {
    return relevance[column] - redundancy[column] / std::max(1.0, taken);
  };
  Ranking ranking;
  const auto append = [&](int32_t column) {
    ranking.columns.push_back(column);
    ranking.scores.push_back(score(column));
  };
  for (; std::ssize(ranking.columns) < wanted && !left.empty(); ++taken) {
    const double most = score(std::ranges::max(left, {}, score));
    const auto best =
        std::ranges::find_if(left, [&](int32_t column) { return score(column) + kTie >= most; });
    append(*best);
    left.erase(best);
    for (const int32_t column : left)
      redundancy[column] += information.Between(column, ranking.columns.back());
  }
  std::ranges::stable_sort(left, std::greater(), score);
  std::ranges::for_each(left, append);
  return ranking;
}

}  // namespace ensig
