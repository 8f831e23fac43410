#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ensig/sequence/record.h"
#include "ensig/text/line_reader.h"

namespace ensig {

// Whether the next line with any text starts a FASTA record. Consumes only blank and comment
// lines that begin with a semicolon. Refuses FASTQ.
absl::StatusOr<bool> StartsFasta(LineReader& lines);

// The first word after a header's '>'.
std::string_view NameInHeader(std::string_view line);

// The one FASTA reader, for records and genomes alike.
class FastaReader {
 public:
  // `lines` has passed StartsFasta().
  explicit FastaReader(LineReader lines) : lines_(std::move(lines)) {}

  // Moves to the next record, once all bases of this one have been read. False at the end, and
  // after an error, which status() then holds.
  bool Next();

  // The header's first word.
  const std::string& name() const { return name_; }

  // Appends the record's bases until `bases` holds at least `enough`. False once none are left.
  bool ReadBases(std::string& bases, size_t enough);

  const LineReader& lines() const { return lines_; }
  const absl::Status& status() const { return status_.ok() ? lines_.status() : status_; }

 private:
  LineReader lines_;
  std::string name_;
  absl::Status status_;
};

// Appends `text` as bases, or says why it is not DNA, without naming a file.
absl::Status AppendDna(std::string_view text, std::string& bases);

std::string FastaText(const Record& record);

}  // namespace ensig
