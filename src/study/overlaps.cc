#include "src/study/overlaps.h"

#include <algorithm>
#include <atomic>

#include "absl/container/flat_hash_map.h"

namespace ensig {
namespace {

// An interval on the chromosomes laid end to end.
struct Extent {
  int64_t start = 0;
  int64_t end = 0;
  int32_t row = 0;

  auto operator<=>(const Extent&) const = default;
};

std::vector<Extent> SortedExtents(std::span<const Record> records) {
  constexpr int kPositionBits = 40;
  absl::flat_hash_map<std::string, int64_t> offsets;
  std::vector<Extent> extents;
  for (int32_t row = 0; row < std::ssize(records); ++row) {
    const std::optional<Interval>& interval = records[row].interval;
    if (!interval) continue;
    const int64_t offset =
        offsets
            .try_emplace(ChromosomeKey(interval->chromosome), std::ssize(offsets) << kPositionBits)
            .first->second;
    extents.push_back({offset + interval->start, offset + interval->end, row});
  }
  std::ranges::sort(extents);
  return extents;
}

// For each row, the first row with the same sequence.
std::vector<int32_t> FirstCopies(std::span<const uint64_t> fingerprints) {
  absl::flat_hash_map<uint64_t, int32_t> first;
  std::vector<int32_t> copies;
  for (const uint64_t fingerprint : fingerprints)
    copies.push_back(first.try_emplace(fingerprint, copies.size()).first->second);
  return copies;
}

// For each row, whether it meets one of `members`.
std::vector<uint8_t> Meeting(std::span<const int32_t> members, std::span<const Extent> extents,
                             std::span<const int32_t> copies) {
  std::vector<uint8_t> is_member(copies.size());
  std::vector<uint8_t> is_copied(copies.size());
  for (const int32_t row : members) is_member[row] = is_copied[copies[row]] = 1;
  std::vector<uint8_t> meets(copies.size());
  for (size_t row = 0; row < copies.size(); ++row) meets[row] = is_copied[copies[row]];
  // A member that overlaps a record starts before it and reaches it, or starts inside it.
  int64_t reach = 0;
  for (const Extent& extent : extents) {
    if (extent.start < reach) meets[extent.row] = 1;
    if (is_member[extent.row] != 0) reach = std::max(reach, extent.end);
  }
  int64_t next = std::numeric_limits<int64_t>::max();
  for (auto extent = extents.rbegin(); extent != extents.rend(); ++extent) {
    if (next < extent->end) meets[extent->row] = 1;
    if (is_member[extent->row] != 0) next = extent->start;
  }
  return meets;
}

}  // namespace

Overlaps OverlapsOf(const Study& study, std::span<const RecordSet> sets, const Context& context) {
  const std::vector<Extent> extents =
      SortedExtents(std::span(study.records).first(study.first_made));
  const std::vector<int32_t> copies =
      FirstCopies(std::span(study.fingerprints).first(study.first_made));
  std::vector<std::atomic<int32_t>> sets_met(copies.size());
  Overlaps overlaps{.counts = std::vector(sets.size(), std::vector<int64_t>(sets.size()))};
  context.ForEach(std::ssize(sets), [&](int64_t b) {
    const std::vector<uint8_t> meets = Meeting(sets[b].positives, extents, copies);
    for (size_t row = 0; row < meets.size(); ++row) {
      if (meets[row] != 0) ++sets_met[row];
    }
    for (size_t a = 0; a < sets.size(); ++a) {
      overlaps.counts[a][b] =
          std::ranges::count_if(sets[a].positives, [&](int32_t row) { return meets[row] != 0; });
    }
  });
  for (const RecordSet& set : sets) {
    std::ranges::copy_if(set.positives, std::back_inserter(overlaps.exclusive.emplace_back()),
                         [&](int32_t row) { return sets_met[row] == 1; });
  }
  return overlaps;
}

}  // namespace ensig
