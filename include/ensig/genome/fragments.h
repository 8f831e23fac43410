#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace ensig {

inline constexpr int kMaxCallers = 64;

// Bases [start, end) of one chromosome, with a bit for each caller that covers them.
struct Fragment {
  int64_t start = 0;
  int64_t end = 0;
  uint64_t callers = 0;
};

// Cuts intervals, each with one caller's bit and in any order, wherever the set of callers changes.
// This is `bedtools multiinter` on each caller's merged intervals.
std::vector<Fragment> Intersect(std::span<const Fragment> intervals);

}  // namespace ensig
