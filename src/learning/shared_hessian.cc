#include "src/learning/shared_hessian.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ensig/numeric/cholesky.h"

namespace ensig {
namespace {

constexpr int64_t kChunk = 32;
// Both were measured on training parts of 600 to 15,000 records.
// A record is stale once its curvature would change the Hessian, along its row, by this share.
constexpr float kStale = 0.1F;
// Slow passes must have cost this many renewals before one is made.
constexpr double kPatience = 10;

}  // namespace

SharedHessian::SharedHessian(FloatView rows, const Objective& objective)
    : rows_(rows),
      records_(objective.records),
      has_ridge_(objective.ridge > 0),
      weights_(rows.rows, objective.ridge),
      leverages_(records_),
      sum_(rows.cols, rows.cols),
      factor_(rows.cols, rows.cols),
      gathered_(kChunk, rows.cols),
      weighted_(kChunk, rows.cols) {
  std::fill_n(weights_.begin(), records_, objective.control_weight / 4);
  std::fill_n(weights_.begin(), objective.positives, objective.positive_weight / 4);
}

double SharedHessian::Cost(int64_t rows) const {
  const auto size = static_cast<double>(width_);
  return size / (4 * kLanes) * (static_cast<double>(rows) + size / 3) /
         static_cast<double>(height());
}

void SharedHessian::Update(int64_t width, std::span<const float> curvatures, bool is_slow,
                           const Context& context) {
  int64_t known = std::exchange(width_, width);
  for (int64_t i = 0; i < records_ && known < width; ++i) {
    float squares = 0;
#pragma omp simd reduction(+ : squares)
    for (int64_t j = known; j < width; ++j) squares += rows_[i][j] * rows_[i][j];
    leverages_[i] = std::min(1.0F, leverages_[i] + squares);
  }
  slow_passes_ += is_slow ? 1 : 0;
  // A small Hessian costs less than the search for its stale records.
  const double renewal = 1 + Cost(height());
  if (!curvatures.empty() && slow_passes_ >= (renewal < 2 ? 1 : kPatience) * renewal) {
    std::ranges::copy(curvatures, weights_.begin());
    known = 0;
    slow_passes_ = 0;
  }
  if (known < width) {
    Extend(known, context);
  } else if (curvatures.empty() || !Correct(curvatures)) {
    return;
  }

  // The damping outweighs the sum's rounding error, so the factor always exists.
  constexpr float kDamping = 1.000002F;
  constexpr float kFloor = 1e-6F;
  for (int64_t j = 0; j < width; ++j) {
    const int64_t from = j / kLanes * kLanes;
    std::copy(sum_[j] + from, sum_[j] + Padded(width), factor_[j] + from);
    factor_[j][j] = factor_[j][j] * kDamping + kFloor;
  }
  Factorize(factor_.Block(0, 0, width, width), 0.0F);
  // Unless corrections have taken away nearly all that they were made to.
  for (int64_t j = 0; j < width && known > 0; ++j) {
    if (factor_[j][j] > 0) continue;
    width_ = 0;
    std::ranges::fill(leverages_, 0.0F);
    return Update(width, {}, false, context);
  }
}

// Penalty rows past height() are zero in all earlier columns.
void SharedHessian::Extend(int64_t known, const Context& context) {
  const int64_t first = known / kLanes * kLanes;
  for (int64_t j = 0; j < width_; ++j) std::fill_n(sum_[j] + first, Padded(width_ - first), 0.0F);
  for (int64_t top = 0; top < height() && !context.stopped(); top += kChunk) {
    Add(rows_.Block(top, 0, std::min(kChunk, height() - top), width_), &weights_[top], first);
  }
}

// Unless that would cost more than a pass.
bool SharedHessian::Correct(std::span<const float> curvatures) {
  float usual = 0;
#pragma omp simd reduction(+ : usual)
  for (int64_t i = 0; i < records_; ++i) usual += curvatures[i];
  usual /= static_cast<float>(records_);
  std::vector<int64_t> stale;
  for (int64_t i = 0; i < records_; ++i) {
    const float own = leverages_[i];
    const float along_row = own * std::min(curvatures[i], weights_[i]) + (1 - own) * usual;
    if (own * std::abs(curvatures[i] - weights_[i]) > kStale * along_row + 1e-5F)
      stale.push_back(i);
  }
  if (stale.empty() || Cost(std::ssize(stale)) > 1) return false;
  std::array<float, kChunk> changes{};
  for (int64_t first = 0; first < std::ssize(stale); first += kChunk) {
    const int64_t count = std::min(kChunk, std::ssize(stale) - first);
    for (int64_t at = 0; at < count; ++at) {
      const int64_t i = stale[first + at];
      std::copy_n(rows_[i], Padded(width_), gathered_[at]);
      changes[at] = curvatures[i] - std::exchange(weights_[i], curvatures[i]);
    }
    Add(gathered_.Block(0, 0, count, width_), changes.data(), 0);
  }
  return true;
}

void SharedHessian::Add(FloatView rows, const float* weights, int64_t first_column) {
  ScaleRows(rows.Cols(first_column, width_ - first_column), weights,
            weighted_.Cols(first_column, width_ - first_column));
  AddUpperProduct<float>(rows, weighted_.Rows(0, rows.rows), sum_.Block(0, 0, width_, width_),
                         first_column);
}

}  // namespace ensig
