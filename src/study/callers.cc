#include "src/study/callers.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "ensig/genome/selection.h"
#include "ensig/runtime/limits.h"

namespace ensig {
namespace {

constexpr int64_t kShortestFragment = 50;

Fragment Resized(const Fragment& fragment, int width, int64_t chromosome_length) {
  const auto [start, end] =
      WindowAbout((fragment.start + fragment.end) / 2, width, chromosome_length);
  return {start, end, fragment.callers};
}

}  // namespace

absl::StatusOr<FragmentMap> ReadCallers(const v1::StudySpec& spec, const Genome* genome,
                                        const Context& context, Notes& notes) {
  ENSIG_ASSIGN_OR_RETURN(const Placer placer, Placer::Create(spec.selection(), genome));
  FragmentMap intervals;
  // Without a genome, a chromosome keeps its first spelling.
  std::map<std::string, std::string> spellings;
  int64_t total = 0;
  for (int caller = 0; caller < spec.inputs_size(); ++caller) {
    const v1::File& file = spec.inputs(caller).file();
    ENSIG_ASSIGN_OR_RETURN(const auto reader, EntryReader::Open(SourceOf(file)));
    if (reader->has_bases()) {
      return BadInput("{}: expected a caller's intervals, but found sequences", file.name());
    }
    std::string name;
    std::vector<Fragment>* own = nullptr;
    while (true) {
      ENSIG_ASSIGN_OR_RETURN(std::vector<Entry> entries,
                             ReadEntries(*reader, 256, kMaxGenomeBases, context));
      if (entries.empty()) break;
      total += std::ssize(entries);
      if (total > kMaxCallerIntervals) {
        return BadInput("{}: more intervals in all than the limit of {}", file.name(),
                        kMaxCallerIntervals);
      }
      if (genome != nullptr) {
        ENSIG_RETURN_IF_ERROR(placer.DropUncovered(entries, file.name(), notes));
      }
      for (const Entry& entry : entries) {
        const Interval& interval = *entry.record.interval;
        if (own == nullptr || interval.chromosome != name) {
          name = interval.chromosome;
          own = &intervals[genome != nullptr
                               ? genome->Find(name)->name()
                               : spellings.try_emplace(ChromosomeKey(name), name).first->second];
        }
        own->push_back({interval.start, interval.end, uint64_t{1} << caller});
      }
    }
    reader->Report(notes, /*offer_labels=*/false);
  }
  return intervals;
}

FragmentMap IntersectCallers(const FragmentMap& intervals, int width, const Genome* genome,
                             const Context& context) {
  FragmentMap fragments = intervals;
  std::vector<FragmentMap::value_type*> chromosomes;
  for (auto& chromosome : fragments) chromosomes.push_back(&chromosome);
  context.ForEach(std::ssize(chromosomes), [&](int64_t index) {
    auto& [name, own] = *chromosomes[index];
    const int64_t length =
        genome != nullptr ? genome->Find(name)->length() : std::numeric_limits<int64_t>::max();
    for (Fragment& interval : own) {
      interval = width > 0 ? Resized(interval, width, length) : interval;
    }
    own = Intersect(own);
  });
  return fragments;
}

FragmentMap WindowsOfFragments(const FragmentMap& fragments, int width, const Genome& genome) {
  FragmentMap windows;
  for (const auto& [name, own] : fragments) {
    const int64_t length = genome.Find(name)->length();
    for (const Fragment& fragment : own) {
      if (fragment.end - fragment.start >= kShortestFragment) {
        windows[name].push_back(Resized(fragment, width, length));
      }
    }
  }
  return windows;
}

FragmentMap WindowsOfLoci(const FragmentMap& fragments, int width, const Genome& genome,
                          FragmentMap& reached) {
  const auto merit = [](const Fragment& fragment) {
    const int64_t length = fragment.end - fragment.start;
    return std::tuple(length >= kShortestFragment, std::popcount(fragment.callers), length);
  };
  FragmentMap windows;
  for (const auto& [name, own] : fragments) {
    for (auto first = own.begin(), end = first; first != own.end(); first = end) {
      for (++end; end != own.end() && end->start == (end - 1)->end;) ++end;
      const Fragment& best = *std::ranges::max_element(first, end, {}, merit);
      if (!std::get<0>(merit(best))) continue;
      Fragment& window = reached[name].emplace_back(
          windows[name].emplace_back(Resized(best, width, genome.Find(name)->length())));
      for (auto near = std::ranges::upper_bound(own, window.start, {}, &Fragment::end);
           near != own.end() && near->start < window.end; ++near) {
        window.callers |= near->callers;
      }
    }
  }
  return windows;
}

}  // namespace ensig
