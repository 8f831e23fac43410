#include "ensig/genome/interval_set.h"

#include <algorithm>

#include "ensig/sequence/entries.h"

namespace ensig {

void IntervalSet::Add(const Interval& interval) {
  if (interval.length() == 0) return;
  auto& starts = chromosomes_[ChromosomeKey(interval.chromosome)];
  int64_t start = interval.start;
  int64_t end = interval.end;
  auto other = starts.lower_bound(start);
  for (; other != starts.end() && other->second <= end; other = starts.erase(other)) {
    start = std::min(start, other->second);
    end = std::max(end, other->first);
  }
  starts.emplace_hint(other, end, start);
}

absl::Status IntervalSet::AddFile(const Source& source) {
  ENSIG_ASSIGN_OR_RETURN(const auto reader, EntryReader::Open(source));
  while (true) {
    ENSIG_ASSIGN_OR_RETURN(const std::optional<Entry> entry, reader->Next());
    if (!entry) return absl::OkStatus();
    if (!entry->record.interval) {
      return BadInput("{}, line {}: expected an interval, but found a sequence without coordinates",
                      source.name, entry->line);
    }
    Add(*entry->record.interval);
  }
}

bool IntervalSet::Overlaps(const Interval& interval) const {
  const auto chromosome = chromosomes_.find(ChromosomeKey(interval.chromosome));
  if (chromosome == chromosomes_.end() || interval.length() == 0) return false;
  const auto next = chromosome->second.upper_bound(interval.start);
  return next != chromosome->second.end() && next->second < interval.end;
}

}  // namespace ensig
