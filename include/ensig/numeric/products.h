#pragma once

#include <cstdint>

#include "ensig/numeric/matrix.h"

// Matrix products on the widest vectors that the processor has. The views `b` and `c` must start
// at a column that is a multiple of kLanes; their rows are read and written up to Padded(cols).
// A cell's rounding depends only on its own row and column, so equal inputs give equal outputs.
namespace ensig {

enum class Update : uint8_t { kAssign, kAdd, kSubtract };

// c = a b
void Multiply(FloatView a, FloatView b, MatrixView<float> c, Update update = Update::kAssign);
void Multiply(DoubleView a, DoubleView b, MatrixView<double> c, Update update = Update::kAssign);

// c = aᵀ b
void MultiplyTransposed(FloatView a, FloatView b, MatrixView<float> c,
                        Update update = Update::kAssign);
void MultiplyTransposed(DoubleView a, DoubleView b, MatrixView<double> c,
                        Update update = Update::kAssign);

// The width of the column bands in which triangular products skip their zeros.
inline constexpr int64_t kBand = int64_t{2} * kLanes;

// Adds aᵀ b to the upper triangle of `c`, from column `first` on. Cells just below the diagonal
// change too.
template <typename T>
void AddUpperProduct(MatrixView<const T> a, MatrixView<const T> b, MatrixView<T> c,
                     int64_t first = 0) {
  for (int64_t col = first; col < c.cols; col += kBand) {
    const int64_t width = col + kBand < c.cols ? kBand : c.cols - col;
    MultiplyTransposed(a.Cols(0, col + width), b.Cols(col, width),
                       c.Block(0, col, col + width, width), Update::kAdd);
  }
}

}  // namespace ensig
