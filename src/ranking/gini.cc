#include <algorithm>

#include "ensig/numeric/ordering.h"
#include "src/ranking/rankers.h"

namespace ensig {
namespace {

// The lowest size-weighted Gini impurity over all splits x ≤ t.
double LowestImpurity(std::span<float> positives, std::span<float> controls) {
  Sort(positives);
  Sort(controls);
  // A side of n records, with p positives and c controls, adds n · 2 (p/n)(c/n).
  const auto side = [](size_t p, size_t c) {
    return p + c == 0 ? 0 : static_cast<double>(p * c) / static_cast<double>(p + c);
  };
  double lowest = side(positives.size(), controls.size());
  // Once one class is used up, moving the threshold further only makes the split worse.
  for (size_t p = 0, c = 0; p < positives.size() && c < controls.size();) {
    const float threshold = std::min(positives[p], controls[c]);
    while (p < positives.size() && positives[p] == threshold) ++p;
    while (c < controls.size() && controls[c] == threshold) ++c;
    lowest = std::min(lowest, side(p, c) + side(positives.size() - p, controls.size() - c));
  }
  return 2 * lowest / static_cast<double>(positives.size() + controls.size());
}

}  // namespace

Ranking RankByGini(FloatView features, const Sample& sample, int64_t /*wanted*/,
                   const Context& context) {
  return RankEachAlone(features, sample, Best::kLowest, context, LowestImpurity);
}

}  // namespace ensig
