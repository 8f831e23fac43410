#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "ensig/genome/assembly.h"
#include "ensig/genome/interval_set.h"
#include "ensig/runtime/context.h"
#include "ensig/runtime/notes.h"
#include "ensig/sequence/entries.h"
#include "ensig/v1/spec.pb.h"

// From a file's entries to records with bases: choosing, resizing, and placing on the genome.
namespace ensig {

// A file of a request, whose path the service has filled in.
inline Source SourceOf(const v1::File& file) {
  return {file.path(), file.name(),
          file.has_max_text_bytes() ? std::optional(file.max_text_bytes()) : std::nullopt};
}

// With `splits_table`, the labels or the columns of one table name several sets.
absl::Status CheckSelection(const v1::Selection& selection, bool splits_table = false);

// Empty, NA, and the like.
bool IsMissing(std::string_view label);

struct Threshold {
  double value = 0;
  bool above = true;
  bool inclusive = true;

  bool Passes(double number) const {
    return number == value ? inclusive : (number > value) == above;
  }
};

// Such as ">=1.5" or "<0". A bare number means "at least".
std::optional<Threshold> ParseThreshold(std::string_view text);

// Of an entry's name and bases, once it has them.
int64_t BytesOf(const Entry& entry);

// Up to `count` further entries; fewer at the end of the file, or once they come to `bytes`.
absl::StatusOr<std::vector<Entry>> ReadEntries(EntryReader& reader, int64_t count, int64_t bytes,
                                               const Context& context);

// Keeps the entries that `positive` and `top` choose, in their order. Returns those that are
// labelled but not positive.
absl::StatusOr<std::vector<Entry>> ChooseEntries(std::vector<Entry>& entries,
                                                 const v1::Selection& selection,
                                                 const std::string& file, Notes& notes);

// The start and end of `width` bases about `center`, shifted to fit their chromosome.
std::pair<int64_t, int64_t> WindowAbout(int64_t center, int64_t width, int64_t chromosome_length);

// Gives entries their final extent and their bases.
class Placer {
 public:
  // `genome` may be null, and must outlive the Placer.
  static absl::StatusOr<Placer> Create(const v1::Selection& selection, const Assembly* genome);

  // Keeps the order. `has_bases` is the reader's.
  absl::StatusOr<std::vector<Record>> Place(std::vector<Entry> entries, bool has_bases,
                                            const std::string& file, Notes& notes) const;

  // The first step of Place() for intervals: refuses or drops those that the genome does not cover.
  absl::Status DropUncovered(std::vector<Entry>& entries, const std::string& file,
                             Notes& notes) const;

 private:
  Placer(v1::Selection selection, const Assembly* genome)
      : selection_(std::move(selection)), genome_(genome) {}

  v1::Selection selection_;
  const Assembly* genome_;
  IntervalSet excluded_;
};

// Refuses a file of intervals when there is no genome to take their bases from.
absl::Status CheckHasBases(const EntryReader& reader, bool has_genome, const std::string& file);

}  // namespace ensig
