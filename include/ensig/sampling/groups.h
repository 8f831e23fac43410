#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ensig/sequence/record.h"

namespace ensig {

// Joins members into groups; joins are transitive.
class Grouping {
 public:
  explicit Grouping(int64_t members);

  void Join(int32_t a, int32_t b);

  // Joins unless the group would then have more than `most` members.
  void JoinUpTo(int32_t a, int32_t b, int64_t most);

  // Each member's group, numbered from 0 in order of first appearance.
  std::vector<int32_t> Numbers();

 private:
  int32_t Root(int32_t member);

  std::vector<int32_t> parents_;
  std::vector<int32_t> sizes_;  // Of the roots.
};

// Joins members that overlap, that have equal fingerprints, or that name the same group. Members
// without coordinates are taken to overlap if they share about 50 bases on either strand.
void JoinRelated(std::span<const Record* const> members, std::span<const uint64_t> fingerprints,
                 Grouping& grouping);

// Joins members whose intervals are on the same chromosome.
void JoinChromosomes(std::span<const Record* const> members, Grouping& grouping);

}  // namespace ensig
