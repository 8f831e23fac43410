#include "ensig/motifs/motif.h"

#include <algorithm>
#include <cmath>

#include "ensig/sequence/bases.h"

namespace ensig {
namespace {

double Agreement(const std::array<double, 4>& a, const std::array<double, 4>& b, bool complement) {
  double sum = 0;
  for (int base = 0; base < 4; ++base) {
    sum += (a[base] - 0.25) * (b[complement ? 3 - base : base] - 0.25);
  }
  return sum;
}

double Strength(const Motif& motif) {
  double sum = 1e-9;
  for (const auto& column : motif.columns) sum += Agreement(column, column, false);
  return sum;
}

}  // namespace

std::string Consensus(const Motif& motif) {
  std::string letters;
  for (const auto& column : motif.columns) {
    int bases = 0;
    for (int base = 0; base < 4; ++base) {
      bases |= column[base] >= std::ranges::max(column) / 2 ? 1 << base : 0;
    }
    letters += kIupacLetters[bases];
  }
  return letters;
}

double Similarity(const Motif& a, const Motif& b) {
  double best = 0;
  for (const bool reverse : {false, true}) {
    for (int offset = 1 - b.width(); offset < a.width(); ++offset) {
      double sum = 0;
      for (int at = std::max(0, -offset); at < std::min(b.width(), a.width() - offset); ++at) {
        sum += Agreement(a.columns[at + offset], b.columns[reverse ? b.width() - 1 - at : at],
                         reverse);
      }
      best = std::max(best, sum);
    }
  }
  return best / std::sqrt(Strength(a) * Strength(b));
}

}  // namespace ensig
