#include "ensig/study/consensus.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "ensig/controls/matched.h"
#include "ensig/genome/selection.h"
#include "ensig/runtime/limits.h"
#include "src/study/callers.h"
#include "src/study/cohort.h"
#include "src/study/contrast.h"
#include "src/study/footprint.h"

namespace ensig {
namespace {

// Builds the region sets and the contrasts of one width.
class WidthPlanner {
 public:
  WidthPlanner(Study& study, int width, int span, const Genome& genome, const IntervalSet& avoid,
               const Budget& budget, const Context& context)
      : study_(study),
        width_(width),
        span_(span),
        genome_(genome),
        avoid_(avoid),
        budget_(budget),
        context_(context),
        published_(study.spec.protocol() == v1::PROTOCOL_PUBLISHED),
        random_(Random(study.spec.seed(), Stream::kControls).For(width)) {}

  absl::Status Plan(const FragmentMap& fragments) {
    ENSIG_RETURN_IF_ERROR(EnrolWindows(fragments));
    const v1::ConsensusOptions& options = study_.spec.consensus();
    for (const int shared : options.shared()) {
      ENSIG_RETURN_IF_ERROR(AddSet("shared", shared, [&](const Window& window) {
        return std::popcount(window.callers) >= shared;
      }));
    }
    for (const int unique : options.unique()) {
      ENSIG_RETURN_IF_ERROR(AddSet("unique", unique, [&](const Window& window) {
        return std::popcount(window.reached) <= unique;
      }));
    }
    for (const int shared : options.shared()) {
      for (const int unique : options.unique()) {
        if (unique < shared) ENSIG_RETURN_IF_ERROR(AddCell(shared, unique));
      }
    }
    return absl::OkStatus();
  }

 private:
  struct Window {
    int32_t row;
    uint64_t callers;
    uint64_t reached;
  };

  const std::vector<int32_t>& Rows(std::string_view kind, int threshold) const {
    return study_.consensus.sets[RegionSetName(kind, threshold, width_)].rows;
  }

  absl::Status CheckRoom(int64_t more) const {
    const int64_t records = std::ssize(study_.records) + more;
    ENSIG_RETURN_IF_ERROR(CheckRange("the number of windows", records, 0, kMaxRecords));
    return CheckMemory(genome_.bytes() + records * (width_ + 300), budget_);
  }

  absl::Status EnrolWindows(const FragmentMap& fragments) {
    FragmentMap reached;
    const FragmentMap windows = published_ ? WindowsOfFragments(fragments, width_, genome_)
                                           : WindowsOfLoci(fragments, width_, genome_, reached);
    std::vector<Record> records;
    int64_t unusable = 0;
    for (const auto& [name, own] : windows) {
      ENSIG_RETURN_IF_ERROR(CheckRoom(std::ssize(records) + std::ssize(own)));
      for (size_t i = 0; i < own.size(); ++i) {
        const Interval interval{name, own[i].start, own[i].end};
        Record record{IntervalName(interval),
                      genome_.Bases(*genome_.Find(name), interval.start, interval.end), interval};
        if (!HasWindow(record.bases, span_)) {
          ++unusable;
          continue;
        }
        windows_.push_back({static_cast<int32_t>(study_.records.size() + records.size()),
                            own[i].callers, (published_ ? own : reached[name])[i].callers});
        records.push_back(std::move(record));
      }
    }
    study_.notes.Add("no_usable_window",
                     fmt::format("windows dropped, without {} A, C, G or T in a row", span_),
                     unusable);
    Enrol(study_, std::move(records), context_);
    return context_.Check();
  }

  // With its background: matched to it, or in the published protocol uniform, and for shared only.
  template <typename Belongs>
  absl::Status AddSet(const std::string& kind, int threshold, Belongs belongs) {
    RegionSet& set = study_.consensus.sets[RegionSetName(kind, threshold, width_)];
    set.supported.resize(study_.spec.inputs_size());
    for (const Window& window : windows_) {
      if (!belongs(window)) continue;
      set.rows.push_back(window.row);
      for (size_t caller = 0; caller < set.supported.size(); ++caller) {
        set.supported[caller] += window.callers >> caller & 1;
      }
    }
    if (published_ && kind == "unique") return absl::OkStatus();
    ENSIG_RETURN_IF_ERROR(CheckRoom(std::ssize(set.rows)));
    std::vector<Record> members;
    for (const int32_t row : published_ ? std::vector<int32_t>() : set.rows) {
      members.push_back(study_.records[row]);
    }
    const Random random = random_.For(kind == "shared" ? threshold : -threshold);
    ENSIG_ASSIGN_OR_RETURN(
        std::vector<Record> background,
        published_ ? UniformWindows(std::ssize(set.rows), width_, genome_, avoid_, random, context_)
                   : MatchedControls(members, genome_, avoid_, random, context_, study_.notes));
    study_.consensus.sets[RegionSetName("background_" + kind, threshold, width_)].rows =
        Enrol(study_, std::move(background), context_);
    return absl::OkStatus();
  }

  absl::Status AddCell(int shared, int unique) {
    const ConsensusCell cell{width_, shared, unique, static_cast<int>(study_.contrasts.size())};
    const size_t count = std::min(Rows("shared", shared).size(), Rows("unique", unique).size());
    for (int sampling = 0; sampling < kDownSamplings; ++sampling) {
      // Sets of one size get the same places, so a region stays with its matched window.
      const auto some = [&](std::string_view kind, int threshold) {
        std::vector<int32_t> rows = Rows(kind, threshold);
        random_.For(0).For(shared).For(unique).For(sampling).Shuffle(rows);
        rows.resize(count);
        std::ranges::sort(rows);
        return rows;
      };
      const std::array<std::array<std::vector<int32_t>, 2>, 3> classes = {{
          {some("shared", shared), some("unique", unique)},
          {Rows("shared", shared), Rows("background_shared", shared)},
          {some("unique", unique),
           published_ ? some("background_shared", shared) : some("background_unique", unique)},
      }};
      for (size_t kind = 0; kind < classes.size(); ++kind) {
        Contrast& contrast = study_.contrasts.emplace_back(Contrast{fmt::format(
            "{}:w{}:s{}:u{}:d{}", kConsensusKinds[kind], width_, shared, unique, sampling + 1)});
        ENSIG_ASSIGN_OR_RETURN(contrast.sample, GroupedSample(study_, classes[kind][0],
                                                              classes[kind][1], /*paired=*/false));
        if (CheckSplittable(study_, contrast).ok()) continue;
        study_.contrasts.resize(cell.first_contrast);
        study_.notes.Add("too_few_regions",
                         fmt::format("pair of thresholds skipped: at {} bases, --shared {} and "
                                     "--unique {} leave {} and {} regions, too few groups to split",
                                     width_, shared, unique, Rows("shared", shared).size(),
                                     Rows("unique", unique).size()));
        return absl::OkStatus();
      }
    }
    study_.consensus.cells.push_back(cell);
    return context_.Check();
  }

  Study& study_;
  int width_;
  int span_;
  const Genome& genome_;
  const IntervalSet& avoid_;
  const Budget& budget_;
  const Context& context_;
  bool published_;
  Random random_;
  std::vector<Window> windows_;
};

}  // namespace

std::string RegionSetName(std::string_view kind, int threshold, int width) {
  return fmt::format("{}{}_{}bp", kind, threshold, width);
}

absl::StatusOr<int64_t> GatherConsensus(Study& study, int span, const Budget& budget,
                                        const Context& context) {
  const v1::StudySpec& spec = study.spec;
  IntervalSet avoid;
  for (const v1::File& file : spec.controls().avoid()) {
    ENSIG_RETURN_IF_ERROR(avoid.AddFile(SourceOf(file)));
  }
  std::optional<Genome> genome;
  if (spec.has_genome()) {
    ENSIG_ASSIGN_OR_RETURN(genome,
                           Genome::Read(SourceOf(spec.genome()), budget.memory_bytes, context));
  }
  const Genome* known = genome ? &*genome : nullptr;
  ENSIG_ASSIGN_OR_RETURN(const FragmentMap intervals,
                         ReadCallers(spec, known, context, study.notes));
  const bool published = spec.protocol() == v1::PROTOCOL_PUBLISHED;
  std::vector<FragmentMap>& fragments = study.consensus.fragments;
  for (const int width : spec.consensus().widths()) {
    if (published || fragments.empty()) {
      fragments.push_back(IntersectCallers(intervals, published ? width : 0, known, context));
    }
    ENSIG_RETURN_IF_ERROR(context.Check());
    if (!genome) continue;
    IntervalSet covered = avoid;
    for (const FragmentMap* map : {&intervals, &std::as_const(fragments).back()}) {
      for (const auto& [name, own] : *map) {
        for (const Fragment& fragment : own) covered.Add({name, fragment.start, fragment.end});
      }
    }
    ENSIG_RETURN_IF_ERROR(
        WidthPlanner(study, width, span, *genome, covered, budget, context).Plan(fragments.back()));
  }
  if (spec.runs() == 0) study.contrasts.clear();
  if (spec.runs() == 0) study.consensus.cells.clear();
  if (spec.runs() > 0 && study.contrasts.empty()) {
    return BadInput(
        "every pair of thresholds leaves too few regions: each class needs at least 5 groups; "
        "lower --shared");
  }
  return genome ? genome->bytes() : 0;
}

}  // namespace ensig
