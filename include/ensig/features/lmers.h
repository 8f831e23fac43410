#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ensig/numeric/matrix.h"
#include "ensig/runtime/context.h"

namespace ensig {

inline constexpr int kMinLmerLength = 4;
inline constexpr int kMaxLmerLength = 12;

// A number for every l-mer. The row is the l-mer's "C or G" bits and the column its "G or T" bits,
// first base lowest. So codes come from shifts, and a reverse complement stays within two rows.
class LmerTable {
 public:
  // All zeros.
  explicit LmerTable(int length);

  int length() const { return length_; }
  const MatrixView<float>& cells() const { return cells_; }
  float& operator[](uint32_t code) const { return cells_.data[code]; }
  void Clear() const;

  // The code of the l-mer that starts at each position. One with an N gets unknown().
  void Codes(std::string_view bases, std::vector<uint32_t>& codes) const;
  // A spare cell, which is 0 after Convolve().
  uint32_t unknown() const { return static_cast<uint32_t>(cells_.cols); }
  // `lmer` has no N.
  float& At(std::string_view lmer) const;

  // The row of the reverse complements of a row's l-mers; for a column, also invert the bits.
  uint32_t Reversed(uint32_t bits) const { return reversed_[bits]; }
  // Sets each l-mer and its reverse complement to their sum.
  void AddOtherStrand() const;

  // Convolves with a function of the number of mismatches, given by its eigenvalue for each number
  // of non-zero positions in the Walsh-Hadamard basis.
  void Convolve(std::span<const double> spectrum, const Context& context) const;

  // Adds `amount` at each code, and sums the cells at the codes.
  void Scatter(std::span<const uint32_t> codes, float amount) const;
  double Sum(std::span<const uint32_t> codes) const;

  // For each window of `count` consecutive codes, every `step`, the sum of their cells.
  std::vector<double> WindowSums(std::span<const uint32_t> codes, int64_t count,
                                 int64_t step) const;

 private:
  int length_;
  Matrix<float> storage_;
  MatrixView<float> cells_;
  std::vector<uint16_t> reversed_;
};

// For each position, strong_scale times its l-mer's "C or G" bits plus its "G or T" bits, or
// `unknown`.
void LmerCodes(std::string_view bases, int length, uint32_t strong_scale, uint32_t unknown,
               std::vector<uint32_t>& codes);

// For each number of `length` bits, those bits in reverse order.
std::vector<uint16_t> BitReversals(int length);

// The index of an l-mer's reverse complement, where indices are as for LmerAt().
uint32_t ReverseIndex(uint32_t index, int length);

// The l-mer with this index among all of its length in alphabetical order.
std::string LmerAt(uint32_t index, int length);

}  // namespace ensig
