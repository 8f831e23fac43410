#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "ensig/features/gapped_kernel.h"
#include "ensig/numeric/matrix.h"
#include "ensig/sequence/record.h"
#include "ensig/v1/model.pb.h"

namespace ensig {

// Turns sequences into the values of a feature set. Safe to share between threads.
class Encoder {
 public:
  // `features` has passed CheckFeatures().
  explicit Encoder(const v1::FeatureSet& features);

  int64_t width() const { return std::ssize(divisor_lengths_); }

  // Fills a row of `out` for each record. A motif for which no window exists gets 0.
  void Encode(std::span<const Record> records, MatrixView<float> out) const;

  // The rest serves a linear model with these `weights`, one a feature.

  // The weight of one occurrence of each short k-mer, before division.
  std::vector<double> CellWeights(std::span<const double> weights) const;
  // What one occurrence of `kmer` adds to the score of `window` known bases.
  double Term(std::string_view kmer, std::span<const double> cell_weights, int64_t window) const;
  // What each base adds to the score.
  std::vector<double> Attribute(std::string_view bases, std::span<const double> weights,
                                std::span<const double> cell_weights) const;
  // A length of words that hold every motif, or 0 if some feature is not a short motif.
  int lmer_length() const;

 private:
  // Shift-and matching of a motif that is too long for the k-mer table.
  struct LongMotif {
    int32_t column = 0;
    int32_t length = 0;
    // For each strand and base code, a bit for each position that accepts the base.
    std::array<std::array<uint64_t, 5>, 2> accepts{};

    // Calls `visit` with each position, and 1 if a match ends there or else 0.
    template <typename Visit>
    void Match(std::string_view bases, Visit visit) const;
  };

  void AddShortMotifs(int32_t column, const v1::Feature& feature);
  void AddLongMotifs(int32_t column, const v1::Feature& feature);

  int depth_ = 1;    // The k-mer table holds all lengths up to this.
  int longest_ = 1;  // Of all motifs.
  // Each feature adds two cells of the table; the few that need more list them apart.
  std::vector<std::array<int32_t, 2>> cells_;
  std::vector<std::pair<int32_t, int32_t>> further_cells_;
  std::vector<LongMotif> long_motifs_;
  std::vector<std::pair<int32_t, v1::Measure>> measures_;
  std::vector<std::pair<int32_t, GappedKernel>> kernels_;
  std::vector<int32_t> divisor_lengths_;
  bool per_base_;
};

}  // namespace ensig
