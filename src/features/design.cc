#include "ensig/features/design.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "ensig/numeric/products.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/features/design.cc"
#include "hwy/cache_control.h"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

// Plain loops, which the compiler vectorises for each target.
HWY_BEFORE_NAMESPACE();
namespace ensig::HWY_NAMESPACE {

HWY_INLINE void PrefetchRow(FloatView features, int64_t row) {
  for (int64_t col = 0; col < features.cols; col += kLanes) hwy::Prefetch(features[row] + col);
}

void GatherColumnsKernel(FloatView features, std::span<const int32_t> rows,
                         std::span<const int32_t> columns, MatrixView<float> out) {
  const int64_t count = std::ssize(rows);
  const bool dense = std::ssize(columns) * kLanes > features.cols;
  for (int64_t first = 0; first < count; first += kLanes) {
    std::array<const float*, kLanes> sources{};
    for (int64_t i = 0; i < kLanes; ++i) {
      sources[i] = features[rows[std::min(first + i, count - 1)]];
      if (dense && first + kLanes + i < count) PrefetchRow(features, rows[first + kLanes + i]);
    }
    for (int64_t j = 0; j < std::ssize(columns); ++j) {
      float* HWY_RESTRICT cells = out[j] + first;
      const int32_t column = columns[j];
      for (int64_t i = 0; i < kLanes; ++i) cells[i] = sources[i][column];
    }
  }
}

Design StandardizeKernel(FloatView features, const Sample& sample,
                         std::span<const int32_t> columns) {
  const int64_t width = std::ssize(columns);
  Design design{.scaling = {.columns = {columns.begin(), columns.end()}},
                .matrix = Matrix<float>(sample.size(), width + 2, Uninitialized())};
  // Sums are taken about the first record, so that a constant column has no variance at all.
  std::vector<double> origin(width);
  std::vector<double> sums(width);
  std::vector<double> squares(width);
  for (int64_t j = 0; j < width; ++j) origin[j] = features[sample.rows[0]][columns[j]];
  for (int64_t i = 0; i < sample.size(); ++i) {
    if (i + 2 < sample.size()) PrefetchRow(features, sample.rows[i + 2]);
    const float* source = features[sample.rows[i]];
    float* HWY_RESTRICT row = design.matrix[i] + 1;
    for (int64_t j = 0; j < width; ++j) row[j] = source[columns[j]];
    for (int64_t j = 0; j < width; ++j) {
      const double offset = row[j] - origin[j];
      sums[j] += offset;
      squares[j] += offset * offset;
    }
  }
  const auto count = static_cast<double>(sample.size());
  for (int64_t j = 0; j < width; ++j) {
    const double shift = sums[j] / count;
    const double variance = squares[j] / count - shift * shift;
    design.scaling.means.push_back(static_cast<float>(origin[j] + shift));
    design.scaling.scales.push_back(variance > 0 ? static_cast<float>(1 / std::sqrt(variance)) : 0);
  }
  const float* means = design.scaling.means.data();
  const float* scales = design.scaling.scales.data();
  for (int64_t i = 0; i < sample.size(); ++i) {
    float* HWY_RESTRICT row = design.matrix[i];
    row[0] = 1;
    for (int64_t j = 0; j < width; ++j) row[j + 1] = (row[j + 1] - means[j]) * scales[j];
    row[width + 1] = i < sample.positives ? 1 : -1;
    std::fill(row + width + 2, row + design.matrix.stride, 0.0F);
  }
  return design;
}

void Widen(const float* from, int64_t count, double factor, double* HWY_RESTRICT to) {
  for (int64_t j = 0; j < count; ++j) to[j] = from[j] * factor;
}

}  // namespace ensig::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ensig {

HWY_EXPORT(GatherColumnsKernel);
HWY_EXPORT(StandardizeKernel);
HWY_EXPORT(Widen);

void GatherColumns(FloatView features, std::span<const int32_t> rows,
                   std::span<const int32_t> columns, MatrixView<float> out) {
  HWY_DYNAMIC_DISPATCH(GatherColumnsKernel)(features, rows, columns, out);
}

Design Standardize(FloatView features, const Sample& sample, std::span<const int32_t> columns) {
  return HWY_DYNAMIC_DISPATCH(StandardizeKernel)(features, sample, columns);
}

Matrix<double> WeightedGram(FloatView design, const Sample& sample, double ridge,
                            const Context& context) {
  constexpr int64_t kChunk = 64;
  Matrix<double> gram(design.cols, design.cols);
  const Matrix<double> chunk(kChunk, design.cols);
  const double positive = std::sqrt(sample.positive_weight());
  const double control = std::sqrt(sample.control_weight());
  for (int64_t first = 0; first < design.rows && !context.stopped(); first += kChunk) {
    const MatrixView<double> rows = chunk.Rows(0, std::min(kChunk, design.rows - first));
    for (int64_t i = 0; i < rows.rows; ++i) {
      const double factor = first + i < sample.positives ? positive : control;
      HWY_DYNAMIC_DISPATCH(Widen)(design[first + i], design.cols, factor, rows[i]);
    }
    AddUpperProduct<double>(rows, rows, gram);
  }
  for (int64_t j = 1; j + 1 < design.cols; ++j) gram[j][j] += ridge;
  return gram;
}

}  // namespace ensig
#endif
