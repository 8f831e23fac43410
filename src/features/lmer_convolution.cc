#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "ensig/features/lmers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/features/lmer_convolution.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

// The Walsh-Hadamard transform is one butterfly along each bit of the index, in any order, and is
// its own inverse up to scale. So the table is read only three times: for the high bits of the
// row, for everything else there and back, and for the high bits again.
HWY_BEFORE_NAMESPACE();
namespace ensig::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, kLanes>;
using Floats = hn::Vec<Tag>;
constexpr int64_t kWidth = hn::MaxLanes(Tag());

// Along kBits bits, for 2^kBits runs of `width` cells that lie `stride` apart.
template <int kBits>
HWY_INLINE void Butterflies(float* cells, int64_t stride, int64_t width) {
  constexpr int kCount = 1 << kBits;
  for (int64_t at = 0; at < width; at += kWidth) {
    Floats values[kCount];
#pragma GCC unroll 16
    for (int i = 0; i < kCount; ++i) values[i] = hn::Load(Tag(), cells + i * stride + at);
#pragma GCC unroll 64
    for (int pair = 0; pair < kBits * kCount; ++pair) {
      const int bit = 1 << (pair / kCount);
      const int low = pair % kCount;
      if ((low & bit) != 0) continue;
      const Floats sum = hn::Add(values[low], values[low | bit]);
      values[low | bit] = hn::Sub(values[low], values[low | bit]);
      values[low] = sum;
    }
#pragma GCC unroll 16
    for (int i = 0; i < kCount; ++i) hn::Store(values[i], Tag(), cells + i * stride + at);
  }
}

// Transforms across `count` such runs.
void TransformAcross(float* cells, int64_t count, int64_t stride, int64_t width) {
  for (int64_t done = 1; done < count;) {
    const int64_t radix = std::min<int64_t>(8, count / done);
    // Runs that touch are taken as one.
    const int64_t joined = stride == width ? done : 1;
    for (int64_t group = 0; group < count; group += done * radix) {
      for (int64_t run = group; run < group + done; run += joined) {
        float* first = cells + run * stride;
        if (radix == 8) Butterflies<3>(first, done * stride, joined * width);
        if (radix == 4) Butterflies<2>(first, done * stride, joined * width);
        if (radix == 2) Butterflies<1>(first, done * stride, joined * width);
      }
    }
    done *= radix;
  }
}

// `factors` holds, for each count of high positions, a factor for each pair of low four bits.
void FilterRows(MatrixView<float> rows, int64_t first_row, const float* factors) {
  const Tag d;
  const hn::RebindToSigned<Tag> di;
  const auto within_vector = [&](Floats values) HWY_ATTR {
#pragma GCC unroll 4
    for (int bit = 1; bit < kWidth; bit *= 2) {
      const auto lanes = hn::Iota(di, 0);
      const auto partner =
          hn::TableLookupLanes(values, hn::IndicesFromVec(d, hn::Xor(lanes, hn::Set(di, bit))));
      const auto sign = hn::IfThenElse(hn::RebindMask(d, hn::TestBit(lanes, hn::Set(di, bit))),
                                       hn::Set(d, -1), hn::Set(d, 1));
      values = hn::MulAdd(sign, values, partner);
    }
    return values;
  };
  TransformAcross(rows.data, rows.rows, rows.stride, rows.cols);
  for (int64_t i = 0; i < rows.rows; ++i) {
    const auto row = static_cast<uint64_t>(first_row + i);
    TransformAcross(rows[i], rows.cols / kWidth, kWidth, kWidth);
    for (int64_t column = 0; column < rows.cols; column += kWidth) {
      const float* factor =
          factors + (std::popcount((row | column) >> 4) * 16 + row % 16) * 16 + column % 16;
      const Floats spectrum =
          hn::Mul(within_vector(hn::Load(d, rows[i] + column)), hn::LoadU(d, factor));
      hn::Store(within_vector(spectrum), d, rows[i] + column);
    }
    TransformAcross(rows[i], rows.cols / kWidth, kWidth, kWidth);
  }
  TransformAcross(rows.data, rows.rows, rows.stride, rows.cols);
}

}  // namespace ensig::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ensig {

HWY_EXPORT(TransformAcross);
HWY_EXPORT(FilterRows);

void LmerTable::Convolve(std::span<const double> spectrum, const Context& context) const {
  std::vector<float> factors(size_t{256} * (length_ - 3));
  for (size_t at = 0; at < factors.size(); ++at) {
    factors[at] = static_cast<float>(
        std::ldexp(spectrum[at / 256 + std::popcount((at / 16 | at) % 16)], -2 * length_));
  }
  const int64_t band = std::min<int64_t>(cells_.rows, 32);
  const int64_t bands = cells_.rows / band;
  const auto across_bands = [&](int64_t row) {
    HWY_DYNAMIC_DISPATCH(TransformAcross)(cells_[row], bands, band * cells_.stride, cells_.cols);
  };
  context.ForEach(band, across_bands);
  context.ForEach(bands, [&](int64_t index) {
    HWY_DYNAMIC_DISPATCH(FilterRows)(cells_.Rows(index * band, band), index * band, factors.data());
  });
  context.ForEach(band, across_bands);
  (*this)[unknown()] = 0;
}

}  // namespace ensig
#endif
