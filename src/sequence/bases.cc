#include "ensig/sequence/bases.h"

#include <xxhash.h>

#include <algorithm>
#include <cstring>

#include "absl/strings/ascii.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/sequence/bases.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

// In ASCII, bit 5 marks lower case. The plain loops here are vectorised for each target.
HWY_BEFORE_NAMESPACE();
namespace ensig::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<uint8_t, 64>;
constexpr size_t kWidth = hn::MaxLanes(Tag());

// Which of 64 bytes equal `letter` once the bits outside `keep` are cleared.
HWY_INLINE uint64_t Matches(const char* bytes, uint8_t keep, char letter) {
  const Tag d;
  uint64_t matches = 0;
  for (size_t at = 0; at < 64; at += kWidth) {
    const auto kept =
        hn::And(hn::LoadU(d, reinterpret_cast<const uint8_t*>(bytes) + at), hn::Set(d, keep));
    uint64_t bits = 0;
    hn::StoreMaskBits(d, hn::Eq(kept, hn::Set(d, letter)), reinterpret_cast<uint8_t*>(&bits));
    matches |= bits << at;
  }
  return matches;
}

HWY_INLINE BaseBlock Pack(const char* bases) {
  constexpr uint8_t kUpper = 0xdf;
  const uint64_t c = Matches(bases, kUpper, 'C');
  const uint64_t g = Matches(bases, kUpper, 'G');
  const uint64_t t = Matches(bases, kUpper, 'T');
  const uint64_t known = Matches(bases, kUpper, 'A') | c | g | t;
  return {c | g, g | t, known, known & Matches(bases, 0x20, 0x20)};
}

HWY_INLINE void Count(const BaseBlock& block, uint64_t inside, Composition& composition) {
  composition.known += __builtin_popcountll(block.known & inside);
  composition.gc += __builtin_popcountll(block.strong & inside);
  composition.masked += __builtin_popcountll(block.masked & inside);
}

// Whether the text is all A, C, G, T and N, which differ in their low four bits. Text that is
// shorter than a vector gets false.
bool AllPlain(std::string_view text) {
#if HWY_TARGET == HWY_SCALAR
  return text.find_first_not_of("ACGTNacgtn") == std::string_view::npos;
#else
  const hn::Full128<uint8_t> d;
  if (text.size() < 16) return false;
  const auto load = [&](const char* bytes)
                        HWY_ATTR { return hn::LoadU(d, reinterpret_cast<const uint8_t*>(bytes)); };
  const auto letters = load("?A?CT??G??????N?");
  auto wrong = hn::Zero(d);
  for (size_t at = 0; at < text.size(); at += 16) {
    const auto upper =
        hn::And(load(text.data() + std::min(at, text.size() - 16)), hn::Set(d, 0xdf));
    wrong = hn::Or(wrong,
                   hn::Xor(upper, hn::TableLookupBytes(letters, hn::And(upper, hn::Set(d, 15)))));
  }
  return hn::AllTrue(d, hn::Eq(wrong, hn::Zero(d)));
#endif
}

Composition CountText(std::string_view bases) {
  Composition composition{.length = std::ssize(bases)};
  for (; bases.size() >= 64; bases.remove_prefix(64)) Count(Pack(bases.data()), ~0ULL, composition);
  std::array<char, 64> rest{};
  std::ranges::copy(bases, rest.begin());
  Count(Pack(rest.data()), ~0ULL, composition);
  return composition;
}

Composition CountBlocks(const BaseBlock* blocks, int64_t start, int64_t end) {
  Composition composition{.length = end - start};
  for (int64_t block = start / 64; block * 64 < end; ++block) {
    const int64_t before = std::max<int64_t>(0, start - block * 64);
    const int64_t after = std::max<int64_t>(0, block * 64 + 64 - end);
    Count(blocks[block], (~0ULL << before) & (~0ULL >> after), composition);
  }
  return composition;
}

void PackAll(std::string_view bases, BaseBlock* blocks) {
  for (size_t at = 0; at < bases.size(); at += 64) *blocks++ = Pack(bases.data() + at);
}

void UnpackAll(const BaseBlock* blocks, int64_t count, char* bases) {
  const Tag d;
  for (int64_t block = 0; block < count; ++block) {
    for (size_t at = 0; at < 64; at += kWidth) {
      const auto choose = [&](uint64_t plane, auto set, auto clear) HWY_ATTR {
        plane >>= at;
        return hn::IfThenElse(hn::LoadMaskBits(d, reinterpret_cast<uint8_t*>(&plane)), set, clear);
      };
      const BaseBlock& planes = blocks[block];
      auto letters = choose(planes.strong, choose(planes.keto, hn::Set(d, 'G'), hn::Set(d, 'C')),
                            choose(planes.keto, hn::Set(d, 'T'), hn::Set(d, 'A')));
      letters = choose(planes.masked, hn::Or(letters, hn::Set(d, 0x20)), letters);
      hn::StoreU(choose(planes.known, letters, hn::Set(d, 'N')), d,
                 reinterpret_cast<uint8_t*>(bases) + block * 64 + at);
    }
  }
}

void BothStrands(const char* bases, size_t size, char* HWY_RESTRICT forward,
                 char* HWY_RESTRICT reverse) {
  for (size_t i = 0; i < size; ++i) forward[i] = static_cast<char>(bases[i] & 0xdf);
  for (size_t i = 0; i < size; ++i) {
    const char base = forward[i];
    const char flip = (base & 2) != 0 ? 'C' ^ 'G' : 'A' ^ 'T';
    reverse[i] = static_cast<char>(base ^ (base == 'N' ? 0 : flip));
  }
  std::reverse(reverse, reverse + size);
}

}  // namespace ensig::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ensig {

HWY_EXPORT(AllPlain);
HWY_EXPORT(CountText);
HWY_EXPORT(CountBlocks);
HWY_EXPORT(PackAll);
HWY_EXPORT(UnpackAll);
HWY_EXPORT(BothStrands);

uint8_t IupacBases(char letter) {
  const char upper = absl::ascii_toupper(letter);
  const size_t bases = kIupacLetters.find(upper == 'U' ? 'T' : upper);
  return bases == std::string_view::npos ? 0 : bases;
}

std::string ReverseComplement(std::string_view letters) {
  std::string reversed(letters.rbegin(), letters.rend());
  for (char& letter : reversed) {
    const int bases = IupacBases(letter);
    letter = kIupacLetters[(bases & 1) << 3 | (bases & 2) << 1 | (bases & 4) >> 1 | bases >> 3];
  }
  return reversed;
}

size_t AppendBases(std::string_view text, std::string& bases) {
  if (HWY_DYNAMIC_DISPATCH(AllPlain)(text)) {
    bases.append(text);
    return std::string::npos;
  }
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const char upper = absl::ascii_toupper(letter);
    if (absl::ascii_isspace(letter)) continue;
    if (BaseCode(letter) != kUnknownBase) {
      bases += letter;
    } else if (upper == 'U') {
      bases += letter == upper ? 'T' : 't';
    } else if (IupacBases(letter) != 0 || upper == 'X' || letter == '-' || letter == '.') {
      bases += 'N';
    } else {
      return at;
    }
  }
  return std::string::npos;
}

Composition CompositionOf(std::string_view bases) { return HWY_DYNAMIC_DISPATCH(CountText)(bases); }

Composition CompositionOf(const BaseBlock* blocks, int64_t start, int64_t end) {
  return HWY_DYNAMIC_DISPATCH(CountBlocks)(blocks, start, end);
}

bool HasWindow(std::string_view bases, int64_t span) {
  int64_t run = 0;
  for (const char base : bases) {
    run = BaseCode(base) == kUnknownBase ? 0 : run + 1;
    if (run >= span) return true;
  }
  return false;
}

uint64_t Fingerprint(std::string_view bases) {
  const size_t size = bases.size();
  std::string strands(2 * size, 0);
  HWY_DYNAMIC_DISPATCH(BothStrands)(bases.data(), size, strands.data(), strands.data() + size);
  const std::string_view both = strands;
  return XXH3_64bits(std::min(both.substr(0, size), both.substr(size)).data(), size);
}

void PackBases(std::string_view bases, BaseBlock* blocks) {
  HWY_DYNAMIC_DISPATCH(PackAll)(bases, blocks);
}

std::string UnpackBases(const BaseBlock* blocks, int64_t start, int64_t end) {
  const int64_t first = start / 64;
  const int64_t count = (end + 63) / 64 - first;
  std::string bases(count * 64, 0);
  HWY_DYNAMIC_DISPATCH(UnpackAll)(blocks + first, count, bases.data());
  bases.resize(end - first * 64);
  bases.erase(0, start - first * 64);
  return bases;
}

}  // namespace ensig
#endif
