#include "ensig/features/gapped_kernel.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "ensig/features/lmers.h"
#include "ensig/runtime/status.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/features/gapped_kernel.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace ensig::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Marks the l-mers in [first, end) that are within `most` mismatches of l-mer `own` on either
// strand. `planes` are the two bit planes of the forward strand and then of the reverse, each
// padded by 32. Writes their indices, and returns how many there are.
int64_t FindNear(const std::array<const uint16_t*, 4>& planes, int64_t own, int64_t first,
                 int64_t end, int most, int32_t* HWY_RESTRICT found) {
  const hn::CappedTag<uint16_t, 32> d;
  const auto strong = hn::Set(d, planes[0][own]);
  const auto keto = hn::Set(d, planes[1][own]);
  const auto one = hn::Set(d, 1);
  int64_t count = 0;
  for (int64_t at = first; at < end; at += hn::MaxLanes(d)) {
    auto forward = hn::Or(hn::Xor(strong, hn::LoadU(d, planes[0] + at)),
                          hn::Xor(keto, hn::LoadU(d, planes[1] + at)));
    auto reverse = hn::Or(hn::Xor(strong, hn::LoadU(d, planes[2] + at)),
                          hn::Xor(keto, hn::LoadU(d, planes[3] + at)));
    for (int cleared = 0; cleared < most; ++cleared) {
      forward = hn::And(forward, hn::Sub(forward, one));
      reverse = hn::And(reverse, hn::Sub(reverse, one));
    }
    uint64_t near = 0;
    hn::StoreMaskBits(d, hn::Eq(hn::Min(forward, reverse), hn::Zero(d)),
                      reinterpret_cast<uint8_t*>(&near));
    // Near pairs are rare, so the first is taken without a branch.
    found[count] = static_cast<int32_t>(at + std::countr_zero(near));
    count += near != 0 ? 1 : 0;
    for (near &= near - 1; near != 0; near &= near - 1) {
      found[count++] = static_cast<int32_t>(at + std::countr_zero(near));
    }
  }
  while (count > 0 && found[count - 1] >= end) --count;
  return count;
}

}  // namespace ensig::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ensig {
namespace {

double Choose(int n, int k) {
  double ways = k < 0 || k > n ? 0 : 1;
  for (int i = 1; i <= k; ++i) ways = ways * (n - k + i) / i;
  return ways;
}

// Takes a function of the mismatch count to its eigenvalues through the Krawtchouk polynomials for
// four letters, and back again times 4^l.
std::vector<double> Krawtchouk(std::span<const double> values, int length) {
  std::vector<double> result(length + 1);
  for (int w = 0; w <= length; ++w) {
    for (int m = 0; m < std::ssize(values); ++m) {
      for (int j = 0; j <= m; ++j) {
        result[w] += values[m] * std::pow(-1, j) * std::pow(3, m - j) * Choose(w, j) *
                     Choose(length - w, m - j);
      }
    }
  }
  return result;
}

std::vector<double> FromSpectrum(std::span<const double> spectrum, int length) {
  std::vector<double> values = Krawtchouk(spectrum, length);
  for (double& value : values) value = std::ldexp(value, -2 * length);
  return values;
}

}  // namespace

HWY_EXPORT(FindNear);

absl::Status CheckKernel(const v1::GappedKernel& shape) {
  ENSIG_RETURN_IF_ERROR(CheckRange("-l", shape.l(), kMinLmerLength, kMaxLmerLength));
  ENSIG_RETURN_IF_ERROR(CheckRange("-k", shape.k(), 1, shape.l()));
  return CheckRange("-d", shape.d(), 0, shape.l() - shape.k());
}

// Ghandi et al. (2014) estimate l-mer counts from gapped k-mer counts, which is the projection on
// the Walsh functions of at most k positions. That filter is cut off at its first value that is
// not positive, and the kernel is the filter convolved with itself.
GappedKernel::GappedKernel(const v1::GappedKernel& shape)
    : length_(shape.l()), reversed_(BitReversals(length_)) {
  std::vector<double> filter = FromSpectrum(std::vector<double>(shape.k() + 1, 1), length_);
  filter.erase(std::ranges::find_if(filter, [](double value) { return value <= 0; }), filter.end());
  std::vector<double> spectrum = Krawtchouk(filter, length_);
  for (double& value : spectrum) value *= value;
  weights_ = FromSpectrum(spectrum, length_);
  weights_.resize(shape.d() + 1);
  for (uint32_t bits = 0; bits < reversed_.size(); ++bits) {
    weight_of_mismatches_.push_back(std::popcount(bits) <= shape.d() ? weights_[std::popcount(bits)]
                                                                     : 0);
  }
}

std::vector<double> GappedKernel::Spectrum(double smoothing) const {
  std::vector<double> spectrum = Krawtchouk(weights_, length_);
  if (smoothing == 1) return spectrum;
  // Raising the coarsest terms further would let base composition swamp the motifs.
  constexpr int kCoarse = 3;
  for (int w = kCoarse + 1; w <= length_; ++w) spectrum[w] *= std::pow(smoothing, w - kCoarse);
  const double scale = weights_[0] / FromSpectrum(spectrum, length_)[0];
  for (double& value : spectrum) value *= scale;
  return spectrum;
}

double GappedKernel::Self(std::string_view bases) const {
  // From here on, comparing all pairs takes longer than a convolution.
  constexpr int64_t kLong = 16'000;
  if (std::ssize(bases) < length_) return 0;
  if (std::ssize(bases) < kLong) return SelfInWindows(bases, std::ssize(bases), 1).front();
  const LmerTable table(length_);
  std::vector<uint32_t> codes;
  table.Codes(bases, codes);
  table.Scatter(codes, 1);
  table.AddOtherStrand();
  table.Convolve(Spectrum(), Context());
  return table.Sum(codes);
}

std::vector<double> GappedKernel::SelfInWindows(std::string_view bases, int64_t window,
                                                int64_t step) const {
  constexpr uint32_t kUnknown = ~0U;
  const int64_t windows = (std::ssize(bases) - window) / step + 1;
  const int64_t reach = window - length_;
  thread_local std::vector<uint32_t> codes;
  LmerCodes(bases, length_, 1 << 16, kUnknown, codes);
  const int64_t room = std::ssize(codes) + 32;
  std::vector<uint16_t> storage(4 * room);
  const std::array<const uint16_t*, 4> planes = {&storage[0], &storage[room], &storage[2 * room],
                                                 &storage[3 * room]};
  std::vector<int32_t> starts(room);
  int64_t count = 0;
  for (int32_t at = 0; at < std::ssize(codes); ++at) {
    if (codes[at] == kUnknown) continue;
    storage[count] = codes[at] >> 16;
    storage[room + count] = codes[at] & 0xffff;
    storage[2 * room + count] = reversed_[codes[at] >> 16];
    storage[3 * room + count] = reversed_[~codes[at] & (reversed_.size() - 1)];
    starts[count++] = at;
  }

  // A pair counts in each window from the first that holds its end to the last that holds its
  // start.
  std::vector<double> changes(windows + 1);
  std::vector<int32_t> near(std::min(room, reach + 64));

  for (int64_t i = 0, end = 0; i < count; ++i) {
    const int64_t last_window =
        std::min<int64_t>(windows - 1, starts[i] / static_cast<int32_t>(step));
    while (end < count && starts[end] <= last_window * step + reach) ++end;
    const int64_t found = HWY_DYNAMIC_DISPATCH(FindNear)(
        planes, i, i, end, static_cast<int>(weights_.size()) - 1, near.data());
    for (const int32_t j : std::span(near).first(found)) {
      const auto weight = [&](int plane) {
        return weight_of_mismatches_[(planes[0][i] ^ planes[plane][j]) |
                                     (planes[1][i] ^ planes[plane + 1][j])];
      };
      const double both = (j == i ? 1 : 2) * (weight(0) + weight(2));
      changes[starts[j] <= reach ? 0 : (starts[j] - reach + step - 1) / step] += both;
      changes[last_window + 1] -= both;
    }
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  changes.pop_back();
  return changes;
}

}  // namespace ensig
#endif
