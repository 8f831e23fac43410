#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <type_traits>

namespace ensig {

// Rows are padded to a multiple of this many cells, so that kernels work on whole vectors.
inline constexpr int kLanes = 16;

constexpr int64_t Padded(int64_t cells) { return (cells + kLanes - 1) / kLanes * kLanes; }

// A rectangle of a row-major matrix that someone else owns.
template <typename T>
struct MatrixView {
  T* data = nullptr;
  int64_t rows = 0;
  int64_t cols = 0;
  int64_t stride = 0;

  T* operator[](int64_t row) const { return data + row * stride; }
  std::span<T> Row(int64_t row) const { return {(*this)[row], static_cast<size_t>(cols)}; }
  MatrixView Block(int64_t row, int64_t col, int64_t height, int64_t width) const {
    return {(*this)[row] + col, height, width, stride};
  }
  MatrixView Rows(int64_t first, int64_t count) const { return Block(first, 0, count, cols); }
  MatrixView Cols(int64_t first, int64_t count) const { return Block(0, first, rows, count); }

  // NOLINTNEXTLINE(google-explicit-constructor): adding const is implicit, as for a pointer.
  operator MatrixView<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {data, rows, cols, stride};
  }
};

// Memory aligned to a cache line, or to a huge page when it spans several. Release it with
// std::free. Throws std::bad_alloc, as `new` does.
void* AllocateAligned(size_t bytes, bool zeroed);

// Tags a Matrix whose every cell, padding included, is written before it is read.
struct Uninitialized {};

// An owned row-major matrix that starts as zeros.
template <typename T>
class Matrix : public MatrixView<T> {
 public:
  Matrix() = default;
  Matrix(int64_t rows, int64_t cols) : Matrix(rows, cols, true) {}
  Matrix(int64_t rows, int64_t cols, Uninitialized /*tag*/) : Matrix(rows, cols, false) {}

 private:
  struct Free {
    void operator()(T* cells) const { std::free(cells); }
  };

  Matrix(int64_t rows, int64_t cols, bool zeroed)
      : MatrixView<T>{nullptr, rows, cols, Padded(cols)},
        cells_(static_cast<T*>(AllocateAligned(rows * Padded(cols) * sizeof(T), zeroed))) {
    this->data = cells_.get();
  }

  std::unique_ptr<T, Free> cells_;
};

using FloatView = MatrixView<const float>;
using DoubleView = MatrixView<const double>;

}  // namespace ensig
