#include "ensig/features/encoder.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "ensig/features/lmers.h"
#include "ensig/runtime/limits.h"
#include "ensig/sequence/bases.h"

namespace ensig {
namespace {

// The k-mers of one length take cells [4^k, 2 · 4^k) of the table. Cell 0 stays empty.
constexpr int32_t FirstCell(int length) { return 1 << (2 * length); }

using WindowCounts = std::array<float, kMaxMotifLength + 1>;

// Counts only the longest k-mer that ends at each base, then adds each length's counts to their
// suffixes, so that all lengths together cost one increment a base.
void CountKmers(std::string_view bases, int depth, int longest, int32_t* table,
                WindowCounts& windows) {
  std::array<int64_t, kMaxMotifLength + 1> valid{};
  const uint32_t mask = FirstCell(depth) - 1;
  int32_t* deepest = table + FirstCell(depth);
  for (size_t at = 0; at < bases.size(); ++at) {
    const size_t start = at;
    uint32_t code = 0;
    for (; at < bases.size() && at - start + 1 < static_cast<size_t>(depth) &&
           BaseCode(bases[at]) != kUnknownBase;
         ++at) {
      code = code * 4 + BaseCode(bases[at]);
      ++table[FirstCell(static_cast<int>(at - start + 1)) + code];
    }
    for (; at < bases.size(); ++at) {
      const uint32_t base = BaseCode(bases[at]);
      if (base == kUnknownBase) break;
      code = code * 4 + base;
      ++deepest[code & mask];
    }
    const auto run = static_cast<int64_t>(at - start);
    for (int length = 1; length <= std::min<int64_t>(longest, run); ++length) {
      valid[length] += run - length + 1;
    }
  }
  for (int length = depth - 1; length >= 1; --length) {
    const int32_t count = FirstCell(length);
    const int32_t* longer = table + FirstCell(length + 1);
    for (int32_t code = 0; code < count; ++code) {
      table[count + code] +=
          longer[code] + longer[count + code] + longer[2 * count + code] + longer[3 * count + code];
    }
  }
  for (int length = 0; length <= longest; ++length) {
    windows[length] = static_cast<float>(std::max<int64_t>(1, valid[length]));
  }
}

double MeasureOf(v1::Measure measure, std::string_view bases) {
  const auto length = static_cast<double>(bases.size());
  if (measure == v1::MEASURE_LENGTH) return length;
  if (measure == v1::MEASURE_LOG_LENGTH) return std::log1p(length);
  if (measure == v1::MEASURE_REPEAT) return CompositionOf(bases).masked_share();
  std::array<int32_t, size_t{2} * FirstCell(2)> table{};
  WindowCounts windows{};
  CountKmers(bases, 2, 2, table.data(), windows);
  const double c = table[FirstCell(1) + BaseCode('C')];
  const double g = table[FirstCell(1) + BaseCode('G')];
  const double cpg = table[FirstCell(2) + 4 * BaseCode('C') + BaseCode('G')];
  if (measure == v1::MEASURE_CPG_COUNT) return cpg;
  const double ratio = cpg > 0 ? cpg * windows[1] / (c * g) : 0;
  if (measure == v1::MEASURE_CPG_RATIO) return ratio;
  return length >= 200 && c + g > windows[1] / 2 && ratio > 0.6 ? 1 : 0;
}

}  // namespace

Encoder::Encoder(const v1::FeatureSet& features)
    : cells_(features.features_size()), per_base_(features.divisor() == v1::DIVISOR_BASES) {
  for (int32_t column = 0; column < features.features_size(); ++column) {
    const v1::Feature& feature = features.features(column);
    const int length = feature.motifs().empty() ? 0 : static_cast<int>(feature.motifs(0).size());
    longest_ = std::max(longest_, length);
    divisor_lengths_.push_back(per_base_ ? 1 : length);
    if (feature.has_kernel()) {
      kernels_.emplace_back(column, feature.kernel());
    } else if (length == 0) {
      measures_.emplace_back(column, feature.measure());
    } else if (length <= kMaxKmerLength) {
      depth_ = std::max(depth_, length);
      AddShortMotifs(column, feature);
    } else {
      AddLongMotifs(column, feature);
    }
  }
}

void Encoder::AddShortMotifs(int32_t column, const v1::Feature& feature) {
  std::set<int32_t> cells;
  for (const std::string& motif : feature.motifs()) {
    std::vector<int32_t> prefixes = {1};
    for (const char letter : motif) {
      for (const int32_t prefix : std::exchange(prefixes, {})) {
        for (int base = 0; base < 4; ++base) {
          if ((IupacBases(letter) >> base & 1) != 0) prefixes.push_back(prefix * 4 + base);
        }
      }
    }
    cells.insert(prefixes.begin(), prefixes.end());
  }
  size_t used = 0;
  for (const int32_t cell : cells) {
    if (used < 2) {
      cells_[column][used++] = cell;
    } else {
      further_cells_.emplace_back(column, cell);
    }
  }
}

void Encoder::AddLongMotifs(int32_t column, const v1::Feature& feature) {
  LongMotif motif{.column = column, .length = static_cast<int32_t>(feature.motifs(0).size())};
  for (int strand = 0; strand < feature.motifs_size(); ++strand) {
    for (int at = 0; at < motif.length; ++at) {
      const uint64_t bases = IupacBases(feature.motifs(strand)[at]);
      for (int base = 0; base < 4; ++base) motif.accepts[strand][base] |= (bases >> base & 1) << at;
    }
  }
  long_motifs_.push_back(motif);
}

template <typename Visit>
void Encoder::LongMotif::Match(std::string_view bases, Visit visit) const {
  uint64_t forward = 0;
  uint64_t reverse = 0;
  for (size_t at = 0; at < bases.size(); ++at) {
    forward = (forward * 2 + 1) & accepts[0][BaseCode(bases[at])];
    reverse = (reverse * 2 + 1) & accepts[1][BaseCode(bases[at])];
    visit(at, static_cast<int32_t>((forward | reverse) >> (length - 1)));
  }
}

void Encoder::Encode(std::span<const Record> records, MatrixView<float> out) const {
  std::vector<int32_t> table(size_t{2} * FirstCell(depth_));
  std::vector<int32_t> counts(width());
  WindowCounts windows{};
  for (int64_t i = 0; i < std::ssize(records); ++i) {
    const std::string_view bases = records[i].bases;
    std::ranges::fill(table, 0);
    CountKmers(bases, depth_, longest_, table.data(), windows);
    for (int64_t j = 0; j < width(); ++j) counts[j] = table[cells_[j][0]] + table[cells_[j][1]];
    for (const auto& [column, cell] : further_cells_) counts[column] += table[cell];
    for (const LongMotif& motif : long_motifs_) {
      motif.Match(bases, [&](size_t /*end*/, int32_t hit) { counts[motif.column] += hit; });
    }
    // A true division, so that equal fractions are equal floats and stay tied in a ranking.
    float* row = out[i];
    for (int64_t j = 0; j < width(); ++j) {
      row[j] = static_cast<float>(counts[j]) / windows[divisor_lengths_[j]];
    }
    for (const auto& [column, measure] : measures_) {
      row[column] = static_cast<float>(MeasureOf(measure, bases));
    }
    for (const auto& [column, kernel] : kernels_) {
      const double self = kernel.Self(bases);
      row[column] = self > 0 ? static_cast<float>(1 / std::sqrt(self)) : 0;
    }
  }
}

std::vector<double> Encoder::CellWeights(std::span<const double> weights) const {
  std::vector<double> cell_weights(size_t{2} * FirstCell(depth_));
  for (int64_t j = 0; j < width(); ++j) {
    for (const int32_t cell : cells_[j]) cell_weights[cell] += weights[j];
  }
  for (const auto& [column, cell] : further_cells_) cell_weights[cell] += weights[column];
  return cell_weights;
}

double Encoder::Term(std::string_view kmer, std::span<const double> cell_weights,
                     int64_t window) const {
  if (std::ssize(kmer) > depth_) return 0;
  int32_t cell = 1;
  for (const char base : kmer) cell = cell * 4 + BaseCode(base);
  return cell_weights[cell] /
         static_cast<double>(per_base_ ? window : window - std::ssize(kmer) + 1);
}

std::vector<double> Encoder::Attribute(std::string_view bases, std::span<const double> weights,
                                       std::span<const double> cell_weights) const {
  std::vector<int32_t> table(cell_weights.size());
  WindowCounts windows{};
  CountKmers(bases, depth_, longest_, table.data(), windows);
  double whole = 0;
  for (const auto& [column, measure] : measures_)
    whole += weights[column] * MeasureOf(measure, bases);
  std::vector<double> shares(bases.size(), whole / static_cast<double>(bases.size()));
  const auto share = [&](size_t start, int length, double weight) {
    for (double& base : std::span(shares).subspan(start, length)) {
      base += weight / windows[per_base_ ? 1 : length] / length;
    }
  };
  for (size_t start = 0; start < bases.size(); ++start) {
    int32_t cell = 1;
    int length = 0;
    for (const char base : bases.substr(start, depth_)) {
      if (BaseCode(base) == kUnknownBase) break;
      cell = cell * 4 + BaseCode(base);
      share(start, ++length, cell_weights[cell]);
    }
  }
  for (const LongMotif& motif : long_motifs_) {
    motif.Match(bases, [&](size_t end, int32_t hit) {
      if (hit != 0) share(end + 1 - motif.length, motif.length, weights[motif.column]);
    });
  }
  return shares;
}

int Encoder::lmer_length() const {
  return long_motifs_.empty() && measures_.empty() && kernels_.empty()
             ? std::max(depth_, kMinLmerLength)
             : 0;
}

}  // namespace ensig
