#include "ensig/numeric/ordering.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "ensig/numeric/matrix.h"
#include "hwy/contrib/sort/vqsort.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/numeric/ordering.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace ensig::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

size_t FindAbove(std::span<const float> values, size_t at, float bar) {
  const hn::CappedTag<float, kLanes> d;
  for (; at + hn::MaxLanes(d) <= values.size(); at += hn::MaxLanes(d)) {
    const auto above = hn::Gt(hn::LoadU(d, &values[at]), hn::Set(d, bar));
    if (!hn::AllFalse(d, above)) return at + hn::FindFirstTrue(d, above);
  }
  while (at < values.size() && values[at] <= bar) ++at;
  return at;
}

// An integer that sorts as the score does, with the label in its last bit.
void MakeKeys(const float* scores, int64_t count, int64_t positives, int32_t* HWY_RESTRICT keys) {
  for (int32_t i = 0; i < static_cast<int32_t>(count); ++i) {
    int32_t bits = 0;
    hwy::CopyBytes<sizeof(bits)>(scores + i, &bits);
    const int32_t magnitude = bits & 0x7ffffffe;
    keys[i] = (bits < 0 ? -magnitude : magnitude) | (i < static_cast<int32_t>(positives) ? 1 : 0);
  }
}

// Walks keys in descending order. An untied positive at place r that is the t-th positive adds t/r
// to the precisions and r to the places; whole vectors without ties take that short cut.
Areas SumAreas(const int32_t* keys, int64_t count, int64_t positives, float* HWY_RESTRICT places) {
  const hn::CappedTag<int32_t, kLanes> di;
  const hn::CappedTag<float, kLanes> df;
  constexpr int64_t kWidth = hn::MaxLanes(di);
  const auto one = hn::Set(di, 1);
  int64_t found = 0;
  double tie_credit = 0;
  double precisions = 0;
  int64_t at = 0;
  while (at < count) {
    for (; at + kWidth < count; at += kWidth) {
      const auto here = hn::LoadU(di, keys + at);
      const auto next = hn::LoadU(di, keys + at + 1);
      if (!hn::AllFalse(di, hn::Eq(hn::Or(here, one), hn::Or(next, one)))) break;
      const auto is_positive = hn::RebindMask(df, hn::TestBit(here, one));
      hn::StoreU(hn::Compress(hn::Iota(df, static_cast<float>(at + 1)), is_positive), df,
                 places + found);
      found += static_cast<int64_t>(hn::CountTrue(df, is_positive));
    }
    // Tied positives all take their group's last place, and the precision reached there.
    const int64_t stop = std::min(count, at + kWidth);
    while (at < stop) {
      const int64_t first = at;
      int64_t tied = keys[at] & 1;
      for (++at; at < count && (keys[at] | 1) == (keys[first] | 1); ++at) tied += keys[at] & 1;
      places[found] = static_cast<float>(at);
      if (at - first > 1) {
        std::fill_n(places + found, tied, static_cast<float>(at));
        tie_credit += static_cast<double>(tied * (at - first - 1)) / 2;
        precisions += static_cast<double>(tied * (tied - 1)) / static_cast<double>(2 * at);
      }
      found += tied;
    }
  }

  double place_sum = -tie_credit;
#pragma omp simd reduction(+ : precisions, place_sum)
  for (int32_t i = 0; i < static_cast<int32_t>(positives); ++i) {
    precisions += static_cast<float>(i + 1) / places[i];
    place_sum += places[i];
  }
  const auto p = static_cast<double>(positives);
  const auto n = static_cast<double>(count - positives);
  return {1 - (place_sum - p * (p + 1) / 2) / (p * n), precisions / p};
}

}  // namespace ensig::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ensig {
namespace {

const hwy::Sorter& ThreadSorter() {
  thread_local const hwy::Sorter sorter;
  return sorter;
}

}  // namespace

HWY_EXPORT(MakeKeys);
HWY_EXPORT(SumAreas);
HWY_EXPORT(FindAbove);

size_t NextAbove(std::span<const float> values, size_t from, float bar) {
  return HWY_DYNAMIC_DISPATCH(FindAbove)(values, from, bar);
}

// As integers: Highway 1.0.3 can leave floats unsorted that are closer together than its epsilon.
void Sort(std::span<float> values) {
  thread_local std::vector<int32_t> keys;
  const auto mirrored = [](int32_t bits) { return bits ^ (bits >> 31 & 0x7fffffff); };
  keys.resize(values.size());
  std::ranges::transform(values, keys.begin(),
                         [&](float value) { return mirrored(std::bit_cast<int32_t>(value)); });
  ThreadSorter()(keys.data(), keys.size(), hwy::SortAscending());
  std::ranges::transform(keys, values.begin(),
                         [&](int32_t key) { return std::bit_cast<float>(mirrored(key)); });
}

void Sort(std::span<uint64_t> values) {
  ThreadSorter()(values.data(), values.size(), hwy::SortAscending());
}

int64_t Median(std::vector<int64_t> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2] + 1) / 2;
}

Areas AreasUnderCurves(std::span<const float> scores, int64_t positives) {
  thread_local std::vector<int32_t> keys;
  thread_local std::vector<float> places;
  keys.resize(scores.size());
  places.resize(positives + kLanes);
  HWY_DYNAMIC_DISPATCH(MakeKeys)(scores.data(), std::ssize(scores), positives, keys.data());
  ThreadSorter()(keys.data(), keys.size(), hwy::SortDescending());
  return HWY_DYNAMIC_DISPATCH(SumAreas)(keys.data(), std::ssize(keys), positives, places.data());
}

}  // namespace ensig
#endif
