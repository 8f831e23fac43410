#include <algorithm>
#include <set>

#include "absl/strings/str_join.h"
#include "ensig/genome/selection.h"

namespace ensig {
namespace {

constexpr size_t kExamples = 3;

// Returns whether the window had to be shifted to fit.
bool Resize(Interval& interval, int64_t center, int64_t width, int64_t chromosome_length) {
  std::tie(interval.start, interval.end) = WindowAbout(center, width, chromosome_length);
  return interval.start != center - width / 2 || interval.length() != width;
}

}  // namespace

std::pair<int64_t, int64_t> WindowAbout(int64_t center, int64_t width, int64_t chromosome_length) {
  const int64_t start =
      std::max<int64_t>(0, std::min(center - width / 2, chromosome_length - width));
  return {start, std::min(start + width, chromosome_length)};
}

absl::Status CheckHasBases(const EntryReader& reader, bool has_genome, const std::string& file) {
  if (reader.has_bases() || has_genome) return absl::OkStatus();
  return BadInput("{} holds intervals, not sequences; add --genome FASTA", file);
}

absl::StatusOr<Placer> Placer::Create(const v1::Selection& selection, const Assembly* genome) {
  Placer placer(selection, genome);
  for (const v1::File& file : selection.drop_overlapping()) {
    ENSIG_RETURN_IF_ERROR(placer.excluded_.AddFile(SourceOf(file)));
  }
  return placer;
}

absl::Status Placer::DropUncovered(std::vector<Entry>& entries, const std::string& file,
                                   Notes& notes) const {
  std::set<std::string> examples;
  int64_t first_line = 0;
  int64_t missing = 0;
  int64_t past_end = 0;
  for (Entry& entry : entries) {
    const Interval& interval = entry.record.interval.value();
    const Chromosome* chromosome = genome_->Find(interval.chromosome);
    if (chromosome == nullptr) {
      if (missing++ == 0) first_line = entry.line;
      if (examples.size() < kExamples) examples.insert(Quoted(interval.chromosome));
    } else if (interval.end <= chromosome->length()) {
      continue;
    } else if (selection_.partial_genome()) {
      ++past_end;
    } else {
      return BadInput(
          "{}, line {}: {} is past the end of {}, which has {} bases in {}. The two files seem to "
          "come from different assemblies",
          file, entry.line, IntervalName(interval), chromosome->name(), chromosome->length(),
          genome_->name());
    }
    entry.record.interval.reset();
  }
  if (missing > 0 && !selection_.skip_missing()) {
    std::vector<std::string> present;
    for (const Chromosome& chromosome : genome_->chromosomes()) {
      if (present.size() < kExamples) present.push_back(Quoted(chromosome.name()));
    }
    return BadInput(
        "{}, line {}: intervals are on sequences that {} lacks, such as {}; it has {}. Use the "
        "matching genome, or drop them with --skip-missing",
        file, first_line, genome_->name(), absl::StrJoin(examples, ", "),
        absl::StrJoin(present, ", "));
  }
  notes.Add("missing_sequence",
            fmt::format("intervals of {} dropped, on sequences that the genome lacks", file),
            missing);
  notes.Add("past_end", fmt::format("intervals of {} dropped, outside the partial genome", file),
            past_end);
  std::erase_if(entries, [](const Entry& entry) { return !entry.record.interval; });
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Record>> Placer::Place(std::vector<Entry> entries, bool has_bases,
                                                  const std::string& file, Notes& notes) const {
  if (!has_bases) ENSIG_RETURN_IF_ERROR(DropUncovered(entries, file, notes));
  const bool on_summit = selection_.center() == v1::CENTER_SUMMIT;
  const int64_t width = selection_.width();
  int64_t no_summit = 0;
  int64_t shifted = 0;
  int64_t too_short = 0;
  std::vector<Record> records;
  records.reserve(entries.size());
  for (Entry& entry : entries) {
    Record& record = entry.record;
    if (on_summit && (has_bases || !entry.summit)) ++no_summit;
    if (!has_bases) {
      Interval& interval = record.interval.value();
      const Chromosome& chromosome = *genome_->Find(interval.chromosome);
      const int64_t midpoint = (interval.start + interval.end) / 2;
      const int64_t center = on_summit ? entry.summit.value_or(midpoint) : midpoint;
      if (width > 0 && Resize(interval, center, width, chromosome.length())) ++shifted;
      interval.chromosome = chromosome.name();
      ENSIG_ASSIGN_OR_RETURN(record.bases,
                             genome_->Fetch(chromosome, interval.start, interval.end));
      if (record.id.empty()) record.id = IntervalName(interval);
    } else if (std::ssize(record.bases) < width) {
      ++too_short;
    } else if (width > 0) {
      record.bases = record.bases.substr(record.bases.size() / 2 - width / 2, width);
    }
    if (!record.interval && !excluded_.empty()) {
      return BadInput(
          "{}, line {}: --drop-overlapping needs coordinates, as in BED or in a name "
          "like chr1:100-200",
          file, entry.line);
    }
    if (!record.interval || !excluded_.Overlaps(*record.interval)) {
      records.push_back(std::move(record));
    }
  }
  if (no_summit > 0 && no_summit == std::ssize(entries)) {
    return BadInput("{} gives no summits; use --center midpoint", file);
  }
  notes.Add("no_summit",
            fmt::format("intervals of {} without a summit, centred on their midpoint", file),
            no_summit);
  notes.Add("shifted", fmt::format("windows of {} shifted to fit their chromosome", file), shifted);
  notes.Add("shorter_than_width",
            fmt::format("sequences of {} shorter than --width, used whole", file), too_short);
  notes.Add("overlapping", fmt::format("records of {} dropped by --drop-overlapping", file),
            std::ssize(entries) - std::ssize(records));
  return records;
}

}  // namespace ensig
