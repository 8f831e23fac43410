#include "src/study/inputs.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "ensig/runtime/limits.h"
#include "ensig/study/spec.h"
#include "src/study/activities.h"
#include "src/study/footprint.h"

namespace ensig {

absl::StatusOr<std::unique_ptr<EntryReader>> InputReader::Open(
    const v1::File& file, const std::string& label_column) const {
  ENSIG_ASSIGN_OR_RETURN(auto reader, EntryReader::Open(SourceOf(file), label_column));
  ENSIG_RETURN_IF_ERROR(CheckHasBases(*reader, spec_.has_genome(), file.name()));
  return reader;
}

absl::Status InputReader::Count(const InputEntries& input) {
  entries_ += std::ssize(input.entries);
  if (entries_ > kMaxRecords) {
    return BadInput("{}, line {}: more records than a study's limit of {}", input.file,
                    input.entries.back().line, kMaxRecords);
  }
  for (const Entry& entry : input.entries) bases_ += input.has_bases ? BytesOf(entry) : 0;
  return CheckMemory(bases_, budget_);
}

absl::StatusOr<std::vector<InputSet>> InputReader::SplitTable(const v1::File& file) {
  const std::string& column = spec_.selection().label_column();
  if (!column.empty()) {
    ENSIG_ASSIGN_OR_RETURN(InputEntries table, Read(file, column));
    return SetsByLabel(std::move(table), spec_.selection(), notes_);
  }
  ENSIG_ASSIGN_OR_RETURN(const auto reader, Open(file, ""));
  ENSIG_ASSIGN_OR_RETURN(
      std::vector<InputSet> sets,
      SetsByActivity(*reader, file.name(), spec_.selection(), budget_, context_, notes_));
  reader->Report(notes_, /*offer_labels=*/false);
  for (const InputSet& set : sets) ENSIG_RETURN_IF_ERROR(Count(set.positives));
  return sets;
}

absl::StatusOr<std::vector<InputSet>> InputReader::ReadSets() {
  std::vector<InputSet> sets;
  v1::Selection choice = spec_.selection();
  if (SplitsTable(spec_)) {
    ENSIG_ASSIGN_OR_RETURN(sets, SplitTable(spec_.inputs(0).file()));
    choice.clear_positive();
  } else {
    for (const v1::Input& input : spec_.inputs()) {
      sets.push_back({.name = input.name()});
      ENSIG_ASSIGN_OR_RETURN(sets.back().positives, Read(input.file(), choice.label_column()));
    }
  }
  for (InputSet& set : sets) {
    set.rest = {.file = set.positives.file, .has_bases = set.positives.has_bases};
    ENSIG_ASSIGN_OR_RETURN(
        set.rest.entries, ChooseEntries(set.positives.entries, choice, set.positives.file, notes_));
  }
  return sets;
}

absl::StatusOr<InputEntries> InputReader::Read(const v1::File& file,
                                               const std::string& label_column) {
  ENSIG_ASSIGN_OR_RETURN(const auto reader, Open(file, label_column));
  InputEntries input{.file = file.name(), .has_bases = reader->has_bases()};
  const int64_t room =
      input.has_bases ? budget_.memory_bytes - bases_ + 1 : std::numeric_limits<int64_t>::max();
  ENSIG_ASSIGN_OR_RETURN(input.entries,
                         ReadEntries(*reader, kMaxRecords - entries_ + 1, room, context_));
  ENSIG_RETURN_IF_ERROR(Count(input));
  reader->Report(notes_, /*offer_labels=*/&file == &spec_.inputs(0).file());
  return input;
}

absl::StatusOr<const Genome*> InputReader::genome() {
  if (!genome_) {
    ENSIG_ASSIGN_OR_RETURN(
        genome_, Genome::Read(SourceOf(spec_.genome()), budget_.memory_bytes - bases_, context_));
  }
  return &*genome_;
}

absl::StatusOr<std::vector<Record>> InputReader::Place(InputEntries input) {
  const Genome* source = nullptr;
  if (!input.has_bases) {
    const int64_t width = spec_.selection().width();
    for (const Entry& entry : input.entries) {
      bases_ += width > 0 ? width : entry.record.interval.value().length();
    }
    ENSIG_RETURN_IF_ERROR(CheckMemory(bases_, budget_));
    ENSIG_ASSIGN_OR_RETURN(source, genome());
    ENSIG_RETURN_IF_ERROR(CheckMemory(bases_ + genome_bytes(), budget_));
  }
  std::optional<Placer>& placer = placers_[input.has_bases ? 1 : 0];
  if (!placer) {
    ENSIG_ASSIGN_OR_RETURN(placer, Placer::Create(spec_.selection(), source));
  }
  ENSIG_ASSIGN_OR_RETURN(
      std::vector<Record> records,
      placer->Place(std::move(input.entries), input.has_bases, input.file, notes_));
  const auto unusable =
      std::erase_if(records, [&](const Record& record) { return !HasWindow(record.bases, span_); });
  notes_.Add(
      "no_usable_window",
      fmt::format("records of {} dropped, without {} A, C, G or T in a row", input.file, span_),
      static_cast<int64_t>(unusable));
  if (!input.has_bases && !std::ranges::is_sorted(records, {}, &Record::interval)) {
    std::ranges::stable_sort(records, {}, &Record::interval);
  }
  return records;
}

}  // namespace ensig
