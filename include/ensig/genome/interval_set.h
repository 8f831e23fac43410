#pragma once

#include <cstdint>
#include <string>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "ensig/sequence/record.h"
#include "ensig/text/line_reader.h"

namespace ensig {

// The bases that some intervals cover, under any spelling of their chromosomes.
class IntervalSet {
 public:
  void Add(const Interval& interval);
  // Adds every interval of a BED file, a table, or FASTA named by coordinates.
  absl::Status AddFile(const Source& source);

  // Touching is not overlapping.
  bool Overlaps(const Interval& interval) const;
  bool empty() const { return chromosomes_.empty(); }

 private:
  // Disjoint intervals, as the start for each end.
  absl::flat_hash_map<std::string, absl::btree_map<int64_t, int64_t>> chromosomes_;
};

}  // namespace ensig
