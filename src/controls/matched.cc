#include "ensig/controls/matched.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <utility>

// Blind draws would need thousands of tries for a GC-rich positive. So the genome is first sampled
// in tiles of about the positives' length, filed by composition, and a control is sought around
// tiles like its positive.
namespace ensig {
namespace {

constexpr double kTolerance = 0.02 + 1e-12;

constexpr int64_t kMaxTiles = 20'000'000;

struct Site {
  const Chromosome* chromosome;
  int64_t center;
};

class TileIndex {
 public:
  // About `wanted` tiles, spread evenly.
  TileIndex(const Genome& genome, int64_t length, int64_t wanted, bool repeats, Random random)
      : repeats_(repeats), bins_(size_t{kGcBins} * kRepeatBins) {
    constexpr int64_t kAhead = 8;
    const int64_t stride = std::max({int64_t{1}, length / 2, genome.composition().length / wanted});
    int64_t cell = 0;
    std::vector<int64_t> starts;
    for (const Chromosome& chromosome : genome.chromosomes()) {
      for (starts.clear(); cell < chromosome.length(); cell += stride) {
        const int64_t start = cell + random.Below(stride);
        if (start + length <= chromosome.length()) starts.push_back(start);
      }
      cell -= chromosome.length();
      for (int64_t i = 0; i < std::ssize(starts); ++i) {
        if (i + kAhead < std::ssize(starts)) {
          genome.Prefetch(chromosome, starts[i + kAhead], starts[i + kAhead] + length);
        }
        const Composition tile = genome.Count(chromosome, starts[i], starts[i] + length);
        if (tile.known < length) continue;
        bins_[GcBin(tile) * kRepeatBins + RepeatBin(tile)].push_back(
            {&chromosome, starts[i] + length / 2});
      }
    }
  }

  // A tile drawn uniformly from those within `reach` bins of `target`, if there are any.
  std::optional<Site> Draw(const Composition& target, int reach, Random& random) const {
    const auto each_bin = [&](auto visit) {
      const int repeat_reach = repeats_ ? reach / 3 : 0;
      for (int gc = std::max(0, GcBin(target) - reach);
           gc <= std::min(kGcBins - 1, GcBin(target) + reach); ++gc) {
        for (int repeat = std::max(0, RepeatBin(target) - repeat_reach);
             repeat <= std::min(kRepeatBins - 1, RepeatBin(target) + repeat_reach); ++repeat) {
          visit(bins_[gc * kRepeatBins + repeat]);
        }
      }
    };
    int64_t total = 0;
    each_bin([&](const std::vector<Site>& bin) { total += std::ssize(bin); });
    std::optional<Site> site;
    int64_t skip = random.Below(total);
    each_bin([&](const std::vector<Site>& bin) {
      if (skip >= 0 && skip < std::ssize(bin)) site = bin[skip];
      skip -= std::ssize(bin);
    });
    return site;
  }

  static constexpr int kGcBins = 101;

 private:
  static constexpr int kRepeatBins = 21;

  static int GcBin(const Composition& bases) {
    return static_cast<int>(bases.gc_share() * (kGcBins - 1));
  }
  int RepeatBin(const Composition& bases) const {
    return repeats_ ? static_cast<int>(bases.masked_share() * (kRepeatBins - 1)) : 0;
  }

  bool repeats_;
  std::vector<std::vector<Site>> bins_;
};

struct Match {
  const Chromosome* chromosome = nullptr;
  Interval interval;
  double distance = std::numeric_limits<double>::infinity();
};

Match Search(const Composition& target, const Genome& genome, const TileIndex& tiles, bool repeats,
             bool thorough, const IntervalSet& taken, Random random) {
  constexpr int kNearReach = 8;
  const int last_reach = thorough ? 2 * TileIndex::kGcBins : 2;
  Match best;
  // Past the near bins the search only goes on until it has any window at all.
  for (int reach = 2; reach <= last_reach && (reach <= kNearReach || best.chromosome == nullptr);
       reach *= 2) {
    for (int tries = 0; tries < (thorough ? 200 : 50); ++tries) {
      const std::optional<Site> site = tiles.Draw(target, reach, random);
      if (!site) break;
      const int64_t shift = random.Below(target.length / 2 + 1) - target.length / 4;
      const int64_t start = site->center - target.length / 2 + shift;
      if (start < 0 || start + target.length > site->chromosome->length()) continue;
      const Composition window = genome.Count(*site->chromosome, start, start + target.length);
      const double distance =
          std::max(std::abs(window.gc_share() - target.gc_share()),
                   repeats ? std::abs(window.masked_share() - target.masked_share()) : 0);
      if (window.known < target.length || distance >= best.distance) continue;
      Interval interval{site->chromosome->name(), start, start + target.length};
      if (taken.Overlaps(interval)) continue;
      best = {site->chromosome, std::move(interval), distance};
      if (distance <= kTolerance) return best;
    }
  }
  return best;
}

Record ControlAt(const Match& match, const Genome& genome, bool keep_case) {
  Record control{.id = IntervalName(match.interval),
                 .bases = genome.Bases(*match.chromosome, match.interval.start, match.interval.end),
                 .interval = match.interval};
  if (!keep_case) {
    for (char& base : control.bases) base = static_cast<char>(base & ~0x20);
  }
  return control;
}

// The largest of 1, 2, 3, 4, 6, 8, 12, 16, … that is at most `length`.
int64_t TileLength(int64_t length) {
  const auto power = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(length)));
  return length >= power + power / 2 ? power + power / 2 : power;
}

}  // namespace

absl::StatusOr<std::vector<Record>> MatchedControls(std::span<const Record> positives,
                                                    const Genome& genome, IntervalSet avoid,
                                                    const Random& random, const Context& context,
                                                    Notes& notes) {
  std::vector<Composition> targets;
  Composition all;
  // Long windows go first, while the genome has room for them.
  std::map<int64_t, std::vector<int64_t>, std::greater<>> by_tile;
  for (const Record& positive : positives) {
    by_tile[TileLength(std::ssize(positive.bases))].push_back(std::ssize(targets));
    all += targets.emplace_back(CompositionOf(positive.bases));
    if (positive.interval) avoid.Add(*positive.interval);
  }
  const bool repeats = genome.composition().soft_masked() && all.soft_masked();

  std::vector<Record> controls(positives.size());
  int64_t unmatched = 0;
  // A sparse index serves most positives; a dense one is made only for those it leaves.
  for (const bool thorough : {false, true}) {
    const Random round = random.For(thorough ? 1 : 0);
    for (auto& [length, members] : by_tile) {
      if (members.empty()) continue;
      const int64_t wanted =
          thorough ? 100'000 + 200 * std::ssize(members) : 2'000 + 5 * std::ssize(members);
      const TileIndex tiles(genome, length, std::min(wanted, kMaxTiles), repeats,
                            round.For(-length));
      for (const int64_t i : std::exchange(members, {})) {
        ENSIG_RETURN_IF_ERROR(context.Check());
        const Match match =
            Search(targets[i], genome, tiles, repeats, thorough, avoid, round.For(i));
        if (!thorough && match.distance > kTolerance) {
          members.push_back(i);
          continue;
        }
        if (match.chromosome == nullptr) {
          return BadInput(
              "{} has no free window of {} bases left for a control of {}; use a larger genome, "
              "--width, --top or --controls",
              genome.name(), targets[i].length, Quoted(positives[i].id));
        }
        unmatched += match.distance > kTolerance ? 1 : 0;
        avoid.Add(match.interval);
        controls[i] = ControlAt(match, genome, repeats);
      }
    }
  }
  notes.Add("unmatched_controls", "controls that are the nearest match found, but not within 0.02",
            unmatched);
  if (!repeats) {
    notes.Add("repeats_unmatched",
              fmt::format("controls not matched for repeats, as the {} not soft-masked",
                          genome.composition().soft_masked() ? "positives are" : "genome is"),
              std::ssize(controls));
  }
  notes.Add(
      "no_coordinates", "positives without coordinates, which controls may overlap",
      std::ranges::count_if(positives, [](const Record& record) { return !record.interval; }));
  return controls;
}

absl::StatusOr<std::vector<Record>> UniformWindows(int64_t count, int64_t width,
                                                   const Genome& genome, const IntervalSet& avoid,
                                                   Random random, const Context& context) {
  std::vector<int64_t> ends;
  for (const Chromosome& chromosome : genome.chromosomes()) {
    ends.push_back((ends.empty() ? 0 : ends.back()) + chromosome.length());
  }
  std::vector<Record> windows;
  for (int64_t tries = 0; std::ssize(windows) < count; ++tries) {
    ENSIG_RETURN_IF_ERROR(context.Check());
    if (tries > 1000 * (std::ssize(windows) + 10)) {
      return BadInput("{} has too few free windows of {} bases for a background", genome.name(),
                      width);
    }
    const int64_t place = random.Below(ends.back());
    const auto end = std::ranges::upper_bound(ends, place);
    const Chromosome& chromosome = genome.chromosomes()[end - ends.begin()];
    const int64_t start = chromosome.length() - (*end - place);
    const Match match{&chromosome, {chromosome.name(), start, start + width}};
    if (place + width <= *end && genome.Count(chromosome, start, start + width).known == width &&
        !avoid.Overlaps(match.interval)) {
      windows.push_back(ControlAt(match, genome, /*keep_case=*/true));
    }
  }
  return windows;
}

}  // namespace ensig
