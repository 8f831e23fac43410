#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ensig/runtime/random.h"
#include "ensig/sampling/sample.h"

namespace ensig {

// The part of a member that down-sampling left out.
inline constexpr uint8_t kUnused = 255;

// How many groups hold a positive, and how many hold a control.
struct GroupCounts {
  int64_t all = 0;
  int64_t positive = 0;
  int64_t control = 0;
};

GroupCounts CountGroups(const Sample& sample);

// A part for each member: whole groups are dealt at random so that each part gets its share of
// each class. With `down_sample`, the larger class is first cut to the size of the smaller.
// Empty if no deal was found that gives every part both classes.
std::optional<std::vector<uint8_t>> Partition(const Sample& sample, std::span<const double> shares,
                                              bool down_sample, Random random);

}  // namespace ensig
