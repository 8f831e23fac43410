#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "ensig/motifs/motif.h"
#include "ensig/numeric/matrix.h"
#include "ensig/sampling/sample.h"
#include "ensig/sequence/record.h"

namespace ensig {

struct Site {
  float score = 0;  // In bits; 0 if the sequence has no site above that.
  int32_t start = 0;
  bool reverse = false;
};

// Finds each sequence's best log-odds site on either strand, against an order-2 Markov background
// that is estimated from both strands of the sample's controls.
class SiteScanner {
 public:
  // Both strands of this many motifs fill the vector lanes.
  static constexpr int kAtOnce = kLanes / 2;

  SiteScanner(std::span<const Record> records, const Sample& sample);

  // For each of up to kAtOnce motifs of one width, a site for each member of the sample.
  std::vector<std::vector<Site>> BestSites(std::span<const Motif* const> motifs) const;

 private:
  std::array<double, 4> base_shares_{};
  std::vector<int64_t> starts_;   // Of each member in the arrays below, and then their end.
  std::vector<uint8_t> triples_;  // The three bases from each position, in base 5.
  std::vector<double> surprise_;  // The running sum of −log2 P(base | the two before).
};

}  // namespace ensig
