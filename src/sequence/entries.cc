#include "ensig/sequence/entries.h"

#include <utility>

#include "ensig/runtime/limits.h"
#include "ensig/sequence/fasta.h"
#include "src/sequence/table_entries.h"

namespace ensig {
namespace {

class FastaEntries final : public EntryReader {
 public:
  explicit FastaEntries(LineReader lines) : fasta_(std::move(lines)) {}

  bool has_bases() const override { return true; }

  absl::StatusOr<std::optional<Entry>> Next() override {
    if (!fasta_.Next()) {
      ENSIG_RETURN_IF_ERROR(fasta_.status());
      return std::nullopt;
    }
    const int64_t line = fasta_.lines().number();
    bases_.clear();
    if (fasta_.ReadBases(bases_, kMaxRecordBases + 1)) {
      return fasta_.lines().Error("a record is longer than the limit of {} bases", kMaxRecordBases);
    }
    ENSIG_RETURN_IF_ERROR(fasta_.status());
    return Entry{
        .record = {.id = fasta_.name(), .bases = bases_, .interval = IntervalInName(fasta_.name())},
        .line = line};
  }

 private:
  FastaReader fasta_;
  std::string bases_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<EntryReader>> EntryReader::Open(const Source& source,
                                                               const std::string& label_column) {
  ENSIG_ASSIGN_OR_RETURN(LineReader lines, LineReader::Open(source, "FASTA, BED or a table"));
  ENSIG_ASSIGN_OR_RETURN(const bool is_fasta, StartsFasta(lines));
  if (!is_fasta) return OpenTableEntries(std::move(lines), label_column);
  if (!label_column.empty()) {
    return BadInput("{} is FASTA, which has no column for --label-column", source.name);
  }
  return std::make_unique<FastaEntries>(std::move(lines));
}

}  // namespace ensig
