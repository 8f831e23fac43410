#include "ensig/numeric/products.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/numeric/products.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace ensig::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// A tile of sums stays in registers: AVX-512 has 32 of them, most other targets 16.
constexpr int64_t kTileRows = HWY_MAX_BYTES >= 64 ? 8 : 4;

template <bool kTransposed, int kRows, int kVectors, typename T>
HWY_INLINE void Tile(MatrixView<const T> a, MatrixView<const T> b, MatrixView<T> c, Update update) {
  const hn::CappedTag<T, kLanes> d;
  constexpr int64_t kWidth = hn::MaxLanes(d);
  hn::Vec<decltype(d)> sums[kRows][kVectors];
#pragma GCC unroll 16
  for (int cell = 0; cell < kRows * kVectors; ++cell) {
    sums[cell / kVectors][cell % kVectors] = hn::Zero(d);
  }
  for (int64_t k = 0; k < b.rows; ++k) {
    // A tall `a` is read one slab of rows after another; the next one loads while this one is used.
    if (kTransposed && kVectors == 1) __builtin_prefetch(a[k + b.rows], /*rw=*/0, /*locality=*/2);
#pragma GCC unroll 16
    for (int row = 0; row < kRows; ++row) {
      const auto left = hn::Set(d, kTransposed ? a[k][row] : a[row][k]);
#pragma GCC unroll 2
      for (int v = 0; v < kVectors; ++v) {
        sums[row][v] = hn::MulAdd(left, hn::LoadU(d, b[k] + v * kWidth), sums[row][v]);
      }
    }
  }
  const auto sign = hn::Set(d, update == Update::kSubtract ? T{-1} : T{1});
#pragma GCC unroll 16
  for (int cell = 0; cell < kRows * kVectors; ++cell) {
    T* out = c[cell / kVectors] + cell % kVectors * kWidth;
    const auto before = update == Update::kAssign ? hn::Zero(d) : hn::LoadU(d, out);
    hn::StoreU(hn::MulAdd(sign, sums[cell / kVectors][cell % kVectors], before), d, out);
  }
}

// One strip of `c`, kVectors wide, whose slice of `b` stays in the first-level cache.
template <bool kTransposed, int kVectors, typename T>
HWY_NOINLINE void Strip(MatrixView<const T> a, MatrixView<const T> b, MatrixView<T> c,
                        Update update) {
  const auto from = [&](int64_t row) { return kTransposed ? a.Cols(row, 0) : a.Rows(row, 0); };
  int64_t row = 0;
  if constexpr (kVectors == 1 && kTransposed) {
    for (; row + 2 * kTileRows <= c.rows; row += 2 * kTileRows) {
      Tile<true, 2 * kTileRows, 1>(from(row), b, c.Rows(row, 2 * kTileRows), update);
    }
  }
  for (; row + kTileRows <= c.rows; row += kTileRows) {
    Tile<kTransposed, kTileRows, kVectors>(from(row), b, c.Rows(row, kTileRows), update);
  }
  for (; row < c.rows; ++row) Tile<kTransposed, 1, kVectors>(from(row), b, c.Rows(row, 1), update);
}

template <bool kTransposed, typename T>
void Product(MatrixView<const T> a, MatrixView<const T> b, MatrixView<T> c, Update update) {
  constexpr int64_t kWidth = hn::MaxLanes(hn::CappedTag<T, kLanes>());
  constexpr int64_t kDepth = kTransposed ? 64 : 512;
  constexpr int64_t kHeight = kTransposed ? 512 : 128;
  const int64_t cols = Padded(c.cols);
  for (int64_t row = 0; row < c.rows; row += kHeight) {
    const int64_t height = std::min(kHeight, c.rows - row);
    for (int64_t k = 0; k == 0 || k < b.rows; k += kDepth) {
      const int64_t depth = std::min(kDepth, b.rows - k);
      const Update step = k > 0 && update == Update::kAssign ? Update::kAdd : update;
      const auto left =
          kTransposed ? a.Block(k, row, depth, height) : a.Block(row, k, height, depth);
      for (int64_t col = 0; col < cols; col += 2 * kWidth) {
        const auto right = b.Block(k, col, depth, 0);
        const auto out = c.Block(row, col, height, 0);
        if (col + 2 * kWidth <= cols) {
          Strip<kTransposed, 2>(left, right, out, step);
        } else {
          Strip<kTransposed, 1>(left, right, out, step);
        }
      }
    }
  }
}

void FloatProduct(bool transposed, FloatView a, FloatView b, MatrixView<float> c, Update update) {
  transposed ? Product<true>(a, b, c, update) : Product<false>(a, b, c, update);
}

void DoubleProduct(bool transposed, DoubleView a, DoubleView b, MatrixView<double> c,
                   Update update) {
  transposed ? Product<true>(a, b, c, update) : Product<false>(a, b, c, update);
}

}  // namespace ensig::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ensig {

HWY_EXPORT(FloatProduct);
HWY_EXPORT(DoubleProduct);

void Multiply(FloatView a, FloatView b, MatrixView<float> c, Update update) {
  HWY_DYNAMIC_DISPATCH(FloatProduct)(false, a, b, c, update);
}
void Multiply(DoubleView a, DoubleView b, MatrixView<double> c, Update update) {
  HWY_DYNAMIC_DISPATCH(DoubleProduct)(false, a, b, c, update);
}
void MultiplyTransposed(FloatView a, FloatView b, MatrixView<float> c, Update update) {
  HWY_DYNAMIC_DISPATCH(FloatProduct)(true, a, b, c, update);
}
void MultiplyTransposed(DoubleView a, DoubleView b, MatrixView<double> c, Update update) {
  HWY_DYNAMIC_DISPATCH(DoubleProduct)(true, a, b, c, update);
}

}  // namespace ensig
#endif
