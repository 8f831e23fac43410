#include <algorithm>
#include <numbers>
#include <numeric>

#include "ensig/numeric/significance.h"
#include "src/ranking/rankers.h"

namespace ensig {
namespace {

// Σ n (class mean − mean)² over Σ n variance, up to 1e12 for classes without any spread.
double FisherScore(std::span<float> positives, std::span<float> controls) {
  std::array<double, 2> means{};
  double within = 0;
  for (const int side : {0, 1}) {
    const std::span<float> own = side == 0 ? positives : controls;
    means[side] = std::accumulate(own.begin(), own.end(), 0.0) / static_cast<double>(own.size());
    for (const float value : own) within += (value - means[side]) * (value - means[side]);
  }
  const auto p = static_cast<double>(positives.size());
  const auto c = static_cast<double>(controls.size());
  const double between = p * c / (p + c) * (means[0] - means[1]) * (means[0] - means[1]);
  return between > 0 ? between / std::max(within, between * 1e-12) : 0;
}

// −log10 p, two-sided, for lying above the median.
double MedianTest(std::span<float> positives, std::span<float> controls) {
  std::vector<float> all(positives.begin(), positives.end());
  all.insert(all.end(), controls.begin(), controls.end());
  const auto median = all.begin() + (std::ssize(all) - 1) / 2;
  std::ranges::nth_element(all, median);
  const auto above = [&](float value) { return value > *median; };
  return std::abs(TwoSidedFisherLogP(std::ssize(positives), std::ssize(controls),
                                     std::ranges::count_if(positives, above),
                                     std::ranges::count_if(controls, above))) /
         std::numbers::ln10;
}

}  // namespace

Ranking RankByFisherScore(FloatView features, const Sample& sample, int64_t /*wanted*/,
                          const Context& context) {
  return RankEachAlone(features, sample, Best::kHighest, context, FisherScore);
}

Ranking RankByFisherTest(FloatView features, const Sample& sample, int64_t /*wanted*/,
                         const Context& context) {
  return RankEachAlone(features, sample, Best::kHighest, context, MedianTest);
}

}  // namespace ensig
