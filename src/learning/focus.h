#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>

#include "ensig/features/lmers.h"

namespace ensig {

// Peaks and enhancers are centred on their evidence, so l-mers near a record's middle may count for
// more. With a focus f, those in the middle half count 1 + f and those in the middle quarter
// 1 + 2f, and all are scaled to a mean square of 1. The weights are the sum of three nested zones.
struct Zone {
  int64_t margin = 0;  // The l-mers left out at each end.
  double weight = 0;

  template <typename T>
  std::span<T> Of(std::span<T> lmers) const {
    return weight == 0 ? std::span<T>() : lmers.subspan(margin, lmers.size() - 2 * margin);
  }
};

inline std::array<Zone, 3> ZonesOf(int64_t lmers, double focus) {
  const double scale =
      1 / std::sqrt(0.5 + (std::pow(1 + focus, 2) + std::pow(1 + 2 * focus, 2)) / 4);
  return {{{0, scale}, {lmers / 4, focus * scale}, {lmers * 3 / 8, focus * scale}}};
}

inline double FocusedSum(const LmerTable& table, std::span<const uint32_t> codes, double focus) {
  double sum = 0;
  for (const Zone& zone : ZonesOf(std::ssize(codes), focus)) {
    sum += zone.weight * table.Sum(zone.Of(codes));
  }
  return sum;
}

}  // namespace ensig
