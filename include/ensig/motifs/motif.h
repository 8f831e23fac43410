#pragma once

#include <array>
#include <string>
#include <vector>

#include "ensig/text/line_reader.h"

namespace ensig {

// A transcription factor's binding preference.
struct Motif {
  std::string id;
  std::string name;
  std::vector<std::array<double, 4>> columns;  // The share of A, C, G and T at each position.
  double sites = 20;                           // How many sites the shares rest on.

  int width() const { return static_cast<int>(columns.size()); }
};

// Reads MEME's minimal format, and JASPAR's with or without its letters and brackets.
absl::StatusOr<std::vector<Motif>> ReadMotifs(const Source& source);

// In IUPAC letters.
std::string Consensus(const Motif& motif);

// The best, over all offsets and both strands, of the correlation of two motifs' columns, where
// columns that hang over count as unmatched. 1 for equal motifs.
double Similarity(const Motif& a, const Motif& b);

}  // namespace ensig
