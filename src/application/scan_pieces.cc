#include "src/application/scan_pieces.h"

#include <algorithm>
#include <deque>
#include <limits>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "ensig/genome/genome.h"
#include "ensig/genome/indexed.h"
#include "ensig/genome/selection.h"
#include "ensig/runtime/limits.h"
#include "ensig/sequence/fasta.h"

namespace ensig {
namespace {

// How far each piece advances, and how many bases it needs for that.
struct Stride {
  explicit Stride(const v1::ScanRequest& request)
      : advance(int64_t{request.step()} * std::clamp((1 << 19) / request.step(), 1, 1 << 14)),
        length(advance - request.step() + request.window()) {}

  int64_t advance;
  int64_t length;
};

class WholeGenome final : public PieceReader {
 public:
  WholeGenome(FastaReader fasta, Stride stride) : fasta_(std::move(fasta)), stride_(stride) {}

  absl::StatusOr<std::optional<Piece>> Next() override {
    if (!inside_) {
      if (!fasta_.Next()) {
        ENSIG_RETURN_IF_ERROR(fasta_.status());
        return std::nullopt;
      }
      if (!names_.insert(fasta_.name()).second) {
        return fasta_.lines().Error("a second sequence is named {}", Quoted(fasta_.name()));
      }
      if (std::ssize(names_) > kMaxScaffolds) {
        return fasta_.lines().Error("more sequences than the limit of {}", kMaxScaffolds);
      }
      inside_ = reading_ = true;
      start_ = 0;
      used_ = 0;
      bases_.clear();
    }
    const int64_t needed = std::max(stride_.advance, stride_.length);
    if (reading_ && std::ssize(bases_) - used_ < needed) {
      bases_.erase(0, std::exchange(used_, 0));
      reading_ = fasta_.ReadBases(bases_, needed);
      ENSIG_RETURN_IF_ERROR(fasta_.status());
    }
    Piece piece{fasta_.name(), start_, bases_.substr(used_, stride_.length)};
    const int64_t left = std::ssize(bases_) - used_;
    inside_ = reading_ || left >= needed;
    if (!inside_) piece.chromosome_length = start_ + left;
    start_ += stride_.advance;
    used_ += stride_.advance;
    return piece;
  }

 private:
  FastaReader fasta_;
  Stride stride_;
  absl::flat_hash_set<std::string> names_;
  std::string bases_;
  int64_t used_ = 0;  // Of `bases_`.
  int64_t start_ = 0;
  bool inside_ = false;
  bool reading_ = false;
};

class Regions final : public PieceReader {
 public:
  struct Region {
    const Chromosome* chromosome;
    int64_t start;
    int64_t end;

    auto operator<=>(const Region&) const = default;
  };

  Regions(std::unique_ptr<Assembly> genome, std::deque<Region> regions, Stride stride)
      : genome_(std::move(genome)), regions_(std::move(regions)), stride_(stride) {}

  absl::StatusOr<std::optional<Piece>> Next() override {
    if (regions_.empty()) return std::nullopt;
    Region& region = regions_.front();
    const Chromosome& chromosome = *region.chromosome;
    const int64_t end = std::min(region.end, region.start + stride_.length);
    ENSIG_ASSIGN_OR_RETURN(std::string bases, genome_->Fetch(chromosome, region.start, end));
    Piece piece{chromosome.name(), region.start, std::move(bases), chromosome.length()};
    region.start += stride_.advance;
    if (region.start >= region.end) regions_.pop_front();
    return piece;
  }

 private:
  std::unique_ptr<Assembly> genome_;
  std::deque<Region> regions_;
  Stride stride_;
};

absl::StatusOr<std::unique_ptr<PieceReader>> OpenRegions(const v1::ScanRequest& request,
                                                         int64_t memory_bytes,
                                                         const Context& context, Notes& notes) {
  const std::string& file = request.regions().name();
  ENSIG_ASSIGN_OR_RETURN(const auto reader, EntryReader::Open(SourceOf(request.regions())));
  if (reader->has_bases()) {
    return BadInput("--regions takes intervals, and {} holds sequences", file);
  }
  ENSIG_ASSIGN_OR_RETURN(
      std::vector<Entry> entries,
      ReadEntries(*reader, kMaxRecords + 1, std::numeric_limits<int64_t>::max(), context));
  ENSIG_RETURN_IF_ERROR(CheckRange("the number of regions", std::ssize(entries), 1, kMaxRecords));
  ENSIG_ASSIGN_OR_RETURN(std::unique_ptr<Assembly> genome,
                         OpenAssembly(SourceOf(request.genome()), memory_bytes, context));
  v1::Selection selection;
  selection.set_skip_missing(request.skip_missing());
  selection.set_partial_genome(request.partial_genome());
  ENSIG_ASSIGN_OR_RETURN(const Placer placer, Placer::Create(selection, genome.get()));
  ENSIG_RETURN_IF_ERROR(placer.DropUncovered(entries, file, notes));
  std::vector<Regions::Region> sorted;
  for (const Entry& entry : entries) {
    const Interval& interval = *entry.record.interval;
    sorted.push_back({genome->Find(interval.chromosome), interval.start, interval.end});
  }
  std::ranges::sort(sorted);
  std::deque<Regions::Region> merged;
  for (const Regions::Region& region : sorted) {
    if (merged.empty() || merged.back().chromosome != region.chromosome ||
        merged.back().end < region.start) {
      merged.push_back(region);
    }
    merged.back().end = std::max(merged.back().end, region.end);
  }
  const auto is_short = [&](const Regions::Region& region) {
    return region.end - region.start < request.window();
  };
  notes.Add("short_regions",
            fmt::format("regions shorter than the window of {} bases, and so without scores",
                        request.window()),
            static_cast<int64_t>(std::erase_if(merged, is_short)));
  return std::make_unique<Regions>(std::move(genome), std::move(merged), Stride(request));
}

}  // namespace

absl::StatusOr<std::unique_ptr<PieceReader>> PieceReader::Open(const v1::ScanRequest& request,
                                                               int64_t memory_bytes,
                                                               const Context& context,
                                                               Notes& notes) {
  if (request.has_regions()) return OpenRegions(request, memory_bytes, context, notes);
  ENSIG_ASSIGN_OR_RETURN(FastaReader fasta, OpenGenomeFasta(SourceOf(request.genome())));
  return std::make_unique<WholeGenome>(std::move(fasta), Stride(request));
}

}  // namespace ensig
