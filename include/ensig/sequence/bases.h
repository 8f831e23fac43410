#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

// A sequence is a string of A, C, G, T and N, in which lower case marks repeats.
namespace ensig {

inline constexpr std::string_view kBaseLetters = "ACGTN";
inline constexpr uint8_t kUnknownBase = 4;
// Each letter stands at the position that its set of bases spells in binary.
inline constexpr std::string_view kIupacLetters = "-ACMGRSVTWYHKDBN";

inline constexpr std::array<uint8_t, 256> kBaseCodes = [] {
  std::array<uint8_t, 256> codes{};
  codes.fill(kUnknownBase);
  for (uint8_t code = 0; code < 4; ++code) {
    codes[kBaseLetters[code]] = codes[kBaseLetters[code] | 0x20] = code;
  }
  return codes;
}();

// 0 to 3 for A, C, G and T, so that a base's complement is 3 − code.
inline uint8_t BaseCode(char base) { return kBaseCodes[static_cast<uint8_t>(base)]; }

// Bit `code` is set for each base that an IUPAC letter stands for; 0 for any other character.
uint8_t IupacBases(char letter);

// Of a sequence or an IUPAC motif, in upper case.
std::string ReverseComplement(std::string_view letters);

// Appends `text` as a sequence: U becomes T, other IUPAC codes and gaps become N, and white space
// is left out. Returns the position of the first character that is none of these, or npos.
size_t AppendBases(std::string_view text, std::string& bases);

struct Composition {
  int64_t length = 0;
  int64_t known = 0;  // A, C, G or T.
  int64_t gc = 0;
  int64_t masked = 0;  // Known, and in lower case.

  double gc_share() const { return Share(gc); }
  double masked_share() const { return Share(masked); }
  // Some bases are in lower case, but not all.
  bool soft_masked() const { return masked > 0 && masked < known; }

  Composition& operator+=(const Composition& other) {
    length += other.length;
    known += other.known;
    gc += other.gc;
    masked += other.masked;
    return *this;
  }

 private:
  double Share(int64_t count) const {
    return known > 0 ? static_cast<double>(count) / static_cast<double>(known) : 0;
  }
};

Composition CompositionOf(std::string_view bases);

// Whether `span` known bases follow one another somewhere.
bool HasWindow(std::string_view bases, int64_t span);

// The same for a sequence in either case and on either strand. Stored in models, so it is fixed.
uint64_t Fingerprint(std::string_view bases);

// 64 bases as one bit each in four planes.
struct BaseBlock {
  uint64_t strong = 0;  // C or G
  uint64_t keto = 0;    // G or T
  uint64_t known = 0;
  uint64_t masked = 0;
};

// Fills a block for every 64 bases; `bases` holds a multiple of 64.
void PackBases(std::string_view bases, BaseBlock* blocks);
// Both of bases [start, end), counted from the first block.
std::string UnpackBases(const BaseBlock* blocks, int64_t start, int64_t end);
Composition CompositionOf(const BaseBlock* blocks, int64_t start, int64_t end);

}  // namespace ensig
