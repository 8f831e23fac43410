#include "ensig/features/lmers.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "ensig/sequence/bases.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/features/lmers.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace ensig::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// 64 codes for each block; reads one block more.
void CodesOfBlocks(const BaseBlock* blocks, int64_t count, int length, uint32_t strong_scale,
                   uint32_t unknown, uint32_t* codes) {
  const hn::CappedTag<uint32_t, kLanes> d;
  const auto mask = hn::Set(d, (1U << length) - 1);
  const auto shifts = hn::Iota(d, 0);
  for (int64_t block = 0; block < count; ++block) {
#pragma GCC unroll 4
    for (int at = 0; at < 64; at += hn::MaxLanes(d)) {
      const auto bits = [&](uint64_t BaseBlock::* plane) HWY_ATTR {
        const uint64_t joined = blocks[block].*plane >> at | blocks[block + 1].*plane << 1
                                                                                      << (63 - at);
        return hn::And(hn::Set(d, static_cast<uint32_t>(joined)) >> shifts, mask);
      };
      const auto code = hn::Add(hn::Mul(bits(&BaseBlock::strong), hn::Set(d, strong_scale)),
                                bits(&BaseBlock::keto));
      hn::StoreU(hn::IfThenElse(hn::Eq(bits(&BaseBlock::known), mask), code, hn::Set(d, unknown)),
                 d, codes + block * 64 + at);
    }
  }
}

}  // namespace ensig::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ensig {

HWY_EXPORT(CodesOfBlocks);

void LmerCodes(std::string_view bases, int length, uint32_t strong_scale, uint32_t unknown,
               std::vector<uint32_t>& codes) {
  thread_local std::vector<BaseBlock> blocks;
  const size_t whole = bases.size() / 64;
  blocks.resize(whole + 2);
  PackBases(bases.substr(0, whole * 64), blocks.data());
  std::array<char, 64> rest{};
  std::ranges::copy(bases.substr(whole * 64), rest.begin());
  PackBases({rest.data(), rest.size()}, &blocks[whole]);
  codes.resize((whole + 1) * 64);
  HWY_DYNAMIC_DISPATCH(CodesOfBlocks)(blocks.data(), whole + 1, length, strong_scale, unknown,
                                      codes.data());
  codes.resize(std::max<int64_t>(0, std::ssize(bases) - length + 1));
}

std::vector<uint16_t> BitReversals(int length) {
  std::vector<uint16_t> reversed(size_t{1} << length);
  for (size_t bits = 1; bits < reversed.size(); ++bits) {
    reversed[bits] = reversed[bits >> 1] >> 1 | (bits & 1) << (length - 1);
  }
  return reversed;
}

uint32_t ReverseIndex(uint32_t index, int length) {
  uint32_t reverse = 0;
  for (int at = 0; at < length; ++at) reverse = reverse * 4 + 3 - (index >> (2 * at) & 3);
  return reverse;
}

std::string LmerAt(uint32_t index, int length) {
  std::string lmer(length, 0);
  for (int at = 0; at < length; ++at) lmer[length - 1 - at] = kBaseLetters[index >> (2 * at) & 3];
  return lmer;
}

// The padding also keeps rows from competing for the same cache sets.
LmerTable::LmerTable(int length)
    : length_(length),
      storage_(1 << length, (1 << length) + kLanes),
      cells_(storage_.Cols(0, 1 << length)),
      reversed_(BitReversals(length)) {}

void LmerTable::Clear() const {
  std::memset(cells_.data, 0, cells_.rows * cells_.stride * sizeof(float));
}

void LmerTable::Codes(std::string_view bases, std::vector<uint32_t>& codes) const {
  LmerCodes(bases, length_, cells_.stride, unknown(), codes);
}

float& LmerTable::At(std::string_view lmer) const {
  uint32_t row = 0;
  uint32_t column = 0;
  for (int at = 0; at < length_; ++at) {
    const uint32_t code = BaseCode(lmer[at]);
    row |= ((code ^ code >> 1) & 1) << at;
    column |= code >> 1 << at;
  }
  return cells_[row][column];
}

void LmerTable::AddOtherStrand() const {
  const int64_t last = cells_.cols - 1;
  std::vector<float> sums(cells_.cols);
  for (int64_t row = 0; row <= last; ++row) {
    if (reversed_[row] < row) continue;
    float* own = cells_[row];
    float* other = cells_[reversed_[row]];
    for (int64_t column = 0; column <= last; ++column) {
      sums[column] = own[column] + other[reversed_[last - column]];
    }
    for (int64_t column = 0; column <= last; ++column) {
      other[column] = sums[reversed_[last - column]];
    }
    std::ranges::copy(sums, own);
  }
}

void LmerTable::Scatter(std::span<const uint32_t> codes, float amount) const {
  for (const uint32_t code : codes) cells_.data[code] += amount;
}

double LmerTable::Sum(std::span<const uint32_t> codes) const {
  std::array<double, 4> sums{};
  size_t at = 0;
  for (; at + 4 <= codes.size(); at += 4) {
    for (int lane = 0; lane < 4; ++lane) sums[lane] += cells_.data[codes[at + lane]];
  }
  for (; at < codes.size(); ++at) sums[0] += cells_.data[codes[at]];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// One running total, read where each window starts and where it ends.
std::vector<double> LmerTable::WindowSums(std::span<const uint32_t> codes, int64_t count,
                                          int64_t step) const {
  std::vector<double> sums(std::ssize(codes) < count ? 0 : (std::ssize(codes) - count) / step + 1);
  double total = 0;
  int64_t reached = 0;
  for (int64_t started = 0, ended = 0; ended < std::ssize(sums);) {
    const bool starts = started < std::ssize(sums) && started * step < ended * step + count;
    const int64_t next = starts ? started * step : ended * step + count;
    if (started > ended) total += Sum(codes.subspan(reached, next - reached));
    reached = next;
    starts ? sums[started++] = -total : sums[ended++] += total;
  }
  return sums;
}

}  // namespace ensig
#endif
