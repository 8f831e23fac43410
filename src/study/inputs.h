#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ensig/genome/genome.h"
#include "ensig/genome/selection.h"
#include "ensig/study/study.h"

namespace ensig {

// A file's chosen entries, which may still lack their bases.
struct InputEntries {
  std::string file;
  bool has_bases = false;
  std::vector<Entry> entries;
};

// The positives of one contrast, and the other rows of their table.
struct InputSet {
  std::string name;
  InputEntries positives;
  InputEntries rest;
};

// Reads a study's files in two steps, so that a fault in any of them is found before the genome,
// which takes far longer, is read.
class InputReader {
 public:
  InputReader(const v1::StudySpec& spec, int span, const Budget& budget, const Context& context,
              Notes& notes)
      : spec_(spec), span_(span), budget_(budget), context_(context), notes_(notes) {}

  // A set for each input, or for each column or label of an atlas's one table.
  absl::StatusOr<std::vector<InputSet>> ReadSets();
  absl::StatusOr<InputEntries> Read(const v1::File& file, const std::string& label_column = "");

  // Usable records. Intervals come sorted, so that the order of their file does not matter.
  absl::StatusOr<std::vector<Record>> Place(InputEntries input);

  // Read at the first call.
  absl::StatusOr<const Genome*> genome();
  int64_t genome_bytes() const { return genome_ ? genome_->bytes() : 0; }

 private:
  absl::StatusOr<std::vector<InputSet>> SplitTable(const v1::File& file);
  absl::StatusOr<std::unique_ptr<EntryReader>> Open(const v1::File& file,
                                                    const std::string& label_column) const;
  absl::Status Count(const InputEntries& input);
  const v1::StudySpec& spec_;
  int span_;
  Budget budget_;
  const Context& context_;
  Notes& notes_;
  std::optional<Genome> genome_;
  std::array<std::optional<Placer>, 2> placers_;  // For intervals, and for sequences.
  int64_t entries_ = 0;
  int64_t bases_ = 0;
};

}  // namespace ensig
