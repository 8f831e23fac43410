#include "ensig/numeric/cholesky.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "ensig/numeric/products.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/numeric/cholesky.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

// Each routine walks panels of kLanes rows: one matrix product removes all other panels' share,
// and substitution finishes the panel.
HWY_BEFORE_NAMESPACE();
namespace ensig::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
HWY_INLINE T InverseOrZero(T pivot) {
  return pivot > 0 ? 1 / pivot : 0;
}

// x[row] ← (x[row] − Σ weights[k · step] x[k]) · scale, over k in [first, last).
template <typename T>
HWY_INLINE void Substitute(MatrixView<T> x, int64_t row, int64_t first, int64_t last,
                           const T* weights, int64_t step, T scale) {
  const hn::CappedTag<T, kLanes> d;
  for (int64_t col = 0; col < Padded(x.cols); col += hn::MaxLanes(d)) {
    auto rest = hn::LoadU(d, x[row] + col);
    for (int64_t k = first; k < last; ++k) {
      rest = hn::NegMulAdd(hn::Set(d, weights[k * step]), hn::LoadU(d, x[k] + col), rest);
    }
    hn::StoreU(hn::Mul(rest, hn::Set(d, scale)), d, x[row] + col);
  }
}

template <typename T>
void FactorizePanels(MatrixView<T> gram, T tolerance) {
  for (int64_t top = 0; top < gram.rows; top += kLanes) {
    const int64_t height = std::min<int64_t>(kLanes, gram.rows - top);
    const MatrixView<T> panel = gram.Block(top, top, height, gram.cols - top);
    std::array<T, kLanes> floors{};
    for (int64_t row = 0; row < height; ++row) floors[row] = tolerance * panel[row][row];
    MultiplyTransposed(gram.Block(0, top, top, height), gram.Block(0, top, top, panel.cols), panel,
                       Update::kSubtract);
    for (int64_t row = 0; row < height; ++row) {
      T pivot = panel[row][row];
      for (int64_t k = 0; k < row; ++k) pivot -= panel[k][row] * panel[k][row];
      const T scale = pivot > floors[row] ? 1 / std::sqrt(pivot) : 0;
      Substitute(panel, row, 0, row, panel[0] + row, panel.stride, scale);
      std::fill_n(panel[row], row, T{0});
    }
  }
}

template <typename T>
void SolvePanels(MatrixView<const T> factor, MatrixView<T> x) {
  for (int64_t top = Padded(x.rows) - kLanes; top >= 0; top -= kLanes) {
    const int64_t end = std::min<int64_t>(top + kLanes, x.rows);
    Multiply(factor.Block(top, end, end - top, x.rows - end), x.Rows(end, x.rows - end),
             x.Rows(top, end - top), Update::kSubtract);
    for (int64_t row = end - 1; row >= top; --row) {
      Substitute(x, row, row + 1, end, factor[row], 1, InverseOrZero(factor[row][row]));
    }
  }
}

void SolveTransposedFloat(FloatView factor, MatrixView<float> x) {
  for (int64_t top = 0; top < x.rows; top += kLanes) {
    const int64_t end = std::min<int64_t>(top + kLanes, x.rows);
    MultiplyTransposed(factor.Block(0, top, top, end - top), x.Rows(0, top), x.Rows(top, end - top),
                       Update::kSubtract);
    for (int64_t row = top; row < end; ++row) {
      Substitute(x, row, top, row, factor[0] + row, factor.stride, InverseOrZero(factor[row][row]));
    }
  }
}

void FactorizeFloat(MatrixView<float> gram, float tolerance) { FactorizePanels(gram, tolerance); }
void FactorizeDouble(MatrixView<double> gram, double tolerance) {
  FactorizePanels(gram, tolerance);
}
void SolveFloat(FloatView factor, MatrixView<float> x) { SolvePanels(factor, x); }
void SolveDouble(DoubleView factor, MatrixView<double> x) { SolvePanels(factor, x); }

}  // namespace ensig::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ensig {

HWY_EXPORT(FactorizeFloat);
HWY_EXPORT(FactorizeDouble);
HWY_EXPORT(SolveTransposedFloat);
HWY_EXPORT(SolveFloat);
HWY_EXPORT(SolveDouble);

void Factorize(MatrixView<float> gram, float tolerance) {
  HWY_DYNAMIC_DISPATCH(FactorizeFloat)(gram, tolerance);
}
void Factorize(MatrixView<double> gram, double tolerance) {
  HWY_DYNAMIC_DISPATCH(FactorizeDouble)(gram, tolerance);
}
void SolveTransposed(FloatView factor, MatrixView<float> x) {
  HWY_DYNAMIC_DISPATCH(SolveTransposedFloat)(factor, x);
}
void Solve(FloatView factor, MatrixView<float> x) { HWY_DYNAMIC_DISPATCH(SolveFloat)(factor, x); }
void Solve(DoubleView factor, MatrixView<double> x) {
  HWY_DYNAMIC_DISPATCH(SolveDouble)(factor, x);
}

}  // namespace ensig
#endif
