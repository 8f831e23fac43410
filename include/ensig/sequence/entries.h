#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ensig/runtime/notes.h"
#include "ensig/sequence/record.h"
#include "ensig/text/line_reader.h"

namespace ensig {

// A record as its file gives it, before it is chosen and placed on a genome.
struct Entry {
  Record record;
  int64_t line = 0;
  std::string label;
  std::optional<double> signal;
  std::optional<int64_t> summit;  // On the chromosome.
};

// Reads FASTA, BED and its kin, and tables with a header, which it tells apart by content.
class EntryReader {
 public:
  // `label_column` is a name, a number from 1, or empty.
  static absl::StatusOr<std::unique_ptr<EntryReader>> Open(const Source& source,
                                                           const std::string& label_column = "");
  virtual ~EntryReader() = default;

  // False if the entries are only intervals.
  virtual bool has_bases() const = 0;

  // Empty at the end of the file.
  virtual absl::StatusOr<std::optional<Entry>> Next() = 0;

  // The names of a table's columns that have no meaning of their own, and the last entry's cell
  // in one of them.
  virtual std::vector<std::string> FurtherColumns() const { return {}; }
  virtual std::string_view FurtherCell(size_t /*index*/) const { return {}; }
  // Adds what was noticed in the entries read so far. `offer_labels` says whether the command
  // could choose among them by label.
  virtual void Report(Notes& /*notes*/, bool /*offer_labels*/) const {}
};

}  // namespace ensig
