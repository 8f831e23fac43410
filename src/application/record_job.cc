#include "src/application/record_job.h"

#include <algorithm>

#include "ensig/genome/indexed.h"
#include "ensig/runtime/limits.h"

namespace ensig {
namespace {

constexpr int64_t kBatchBytes = int64_t{1} << 19;
// Intervals are checked this many at a time, so that a fault in a usual file stops all output.
constexpr int64_t kIntervalsAhead = 100'000;

}  // namespace

absl::Status RecordJob::Open(const Context& context) {
  const v1::Selection& selection = source_.selection();
  const std::string& file = source_.file().name();
  if (!source_.has_file()) return BadInput("the source has no file");
  ENSIG_RETURN_IF_ERROR(CheckSelection(selection));
  ENSIG_ASSIGN_OR_RETURN(reader_,
                         EntryReader::Open(SourceOf(source_.file()), selection.label_column()));
  ENSIG_RETURN_IF_ERROR(CheckHasBases(*reader_, source_.has_genome(), file));
  if (selection.has_top() || !selection.positive().empty()) {
    ENSIG_ASSIGN_OR_RETURN(std::vector<Entry> entries,
                           ReadEntries(*reader_, kMaxRecords, memory_bytes_, context));
    ENSIG_ASSIGN_OR_RETURN(const std::optional<Entry> more, reader_->Next());
    if (more) {
      return BadInput(
          "--top and --positive take at most {} rows that fit in memory, and {} has more",
          kMaxRecords, file);
    }
    ENSIG_RETURN_IF_ERROR(ChooseEntries(entries, selection, file, notes_).status());
    read_ahead_.assign(std::move_iterator(entries.begin()), std::move_iterator(entries.end()));
  } else if (!reader_->has_bases()) {
    ENSIG_ASSIGN_OR_RETURN(std::vector<Entry> entries,
                           ReadEntries(*reader_, kIntervalsAhead, kMaxGenomeBases, context));
    read_ahead_.assign(std::move_iterator(entries.begin()), std::move_iterator(entries.end()));
  }
  if (!reader_->has_bases()) {
    ENSIG_ASSIGN_OR_RETURN(genome_,
                           OpenAssembly(SourceOf(source_.genome()), memory_bytes_, context));
  }
  ENSIG_ASSIGN_OR_RETURN(placer_, Placer::Create(selection, genome_.get()));
  if (reader_->has_bases()) return absl::OkStatus();
  std::vector<Entry> ahead(read_ahead_.begin(), read_ahead_.end());
  Notes repeated_later;
  return placer_->DropUncovered(ahead, file, repeated_later);
}

absl::StatusOr<std::vector<Entry>> RecordJob::NextEntries(const Context& context) {
  const int64_t width = std::max(1, source_.selection().width());
  const int64_t count = std::clamp<int64_t>(kBatchBytes / width, 1, answers_.batch_records);
  if (read_ahead_.empty()) return ReadEntries(*reader_, count, kBatchBytes, context);
  std::vector<Entry> entries;
  for (int64_t bytes = 0;
       !read_ahead_.empty() && std::ssize(entries) < count && bytes < kBatchBytes;
       read_ahead_.pop_front()) {
    bytes += BytesOf(entries.emplace_back(std::move(read_ahead_.front())));
  }
  return entries;
}

absl::StatusOr<Job::Task> RecordJob::Next(const Context& context) {
  if (ended_) return Task();
  if (!reader_) {
    ENSIG_RETURN_IF_ERROR(Open(context));
    return Task([this](const Context&) { return answers_.start; });
  }
  ENSIG_ASSIGN_OR_RETURN(std::vector<Entry> entries, NextEntries(context));
  if (entries.empty()) {
    ended_ = true;
    reader_->Report(notes_, /*offer_labels=*/true);
    return Task([this](const Context&) { return answers_.end(notes_); });
  }
  ENSIG_ASSIGN_OR_RETURN(std::vector<Record> records,
                         placer_.value().Place(std::move(entries), reader_->has_bases(),
                                               source_.file().name(), notes_));
  return Task([this, records = std::move(records)](const Context& own) {
    return answers_.batch(records, own);
  });
}

}  // namespace ensig
