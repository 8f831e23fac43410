#include "ensig/genome/fragments.h"

#include <array>
#include <bit>

#include "ensig/numeric/ordering.h"

namespace ensig {

std::vector<Fragment> Intersect(std::span<const Fragment> intervals) {
  // A border is its position, whether it is an end, and its caller.
  std::vector<uint64_t> borders;
  borders.reserve(2 * intervals.size());
  for (const Fragment& interval : intervals) {
    const int caller = std::countr_zero(interval.callers);
    borders.push_back(interval.start << 7 | caller);
    borders.push_back(interval.end << 7 | kMaxCallers | caller);
  }
  Sort(borders);
  std::vector<Fragment> fragments;
  std::array<int64_t, kMaxCallers> depths{};
  Fragment open;
  uint64_t callers = 0;
  for (size_t i = 0; i < borders.size(); ++i) {
    const auto position = static_cast<int64_t>(borders[i] >> 7);
    const uint64_t caller = borders[i] % kMaxCallers;
    depths[caller] += (borders[i] & kMaxCallers) == 0 ? 1 : -1;
    callers =
        depths[caller] > 0 ? callers | uint64_t{1} << caller : callers & ~(uint64_t{1} << caller);
    if ((i + 1 < borders.size() && borders[i + 1] >> 7 == borders[i] >> 7) ||
        callers == open.callers) {
      continue;
    }
    if (open.callers != 0) fragments.push_back({open.start, position, open.callers});
    open = {.start = position, .callers = callers};
  }
  return fragments;
}

}  // namespace ensig
