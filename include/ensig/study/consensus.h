#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ensig/genome/fragments.h"
#include "ensig/v1/spec.pb.h"

// What a consensus study knows beyond its contrasts.
namespace ensig {

inline constexpr std::array<std::string_view, 3> kConsensusKinds = {
    "shared-vs-unique", "shared-vs-background", "unique-vs-background"};
inline constexpr int kDownSamplings = 5;

// By the chromosome's name.
using FragmentMap = std::map<std::string, std::vector<Fragment>>;

struct RegionSet {
  std::vector<int32_t> rows;
  std::vector<int64_t> supported;  // For each caller, the regions that it supports.
};

// One width and pair of thresholds.
struct ConsensusCell {
  int width = 0;
  int shared = 0;
  int unique = 0;
  // Its contrasts follow this one: each kind in turn, for each down-sampling.
  int first_contrast = 0;
};

struct ConsensusPlan {
  std::vector<FragmentMap> fragments;  // For each width when published; otherwise one.
  std::map<std::string, RegionSet> sets;
  std::vector<ConsensusCell> cells;
};

// Such as shared3_500bp, or background_unique1_500bp.
std::string RegionSetName(std::string_view kind, int threshold, int width);

}  // namespace ensig
