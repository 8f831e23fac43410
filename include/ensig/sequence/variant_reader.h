#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ensig/text/table_reader.h"

namespace ensig {

// One alternative allele, in upper case unless it is symbolic.
struct Variant {
  std::string chromosome;
  int64_t position = 0;  // From 1.
  std::string id;
  std::string ref;
  std::string alt;
};

// Reads VCF, and tables of a chromosome, a position and two alleles.
class VariantReader {
 public:
  static absl::StatusOr<VariantReader> Open(const Source& source);

  // Only VCF says which allele is the genome's.
  bool knows_ref() const { return knows_ref_; }

  // The alleles of further rows, until there are `count`; fewer at the end.
  absl::StatusOr<std::vector<Variant>> Read(int64_t count);

 private:
  struct Columns {
    std::optional<int> chromosome, position, id, ref, alt;

    bool complete() const { return chromosome && position && ref && alt; }
  };

  static Columns NamedColumns(const Cells& header);
  explicit VariantReader(TableReader table);

  TableReader table_;
  Columns columns_;
  bool knows_ref_ = false;
};

}  // namespace ensig
