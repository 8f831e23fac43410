#include "ensig/numeric/significance.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace ensig {
namespace {

// lgamma itself writes to a global.
double LogChoose(int64_t n, int64_t k) {
  int sign = 0;
  const auto log_factorial = [&](int64_t count) {
    return lgamma_r(static_cast<double>(count + 1), &sign);
  };
  return log_factorial(n) - log_factorial(k) - log_factorial(n - k);
}

}  // namespace

MannWhitney MannWhitneyTest(std::span<const double> a, std::span<const double> b) {
  std::map<double, std::pair<double, double>> counts;
  for (const double value : a) ++counts[value].first;
  for (const double value : b) ++counts[value].second;
  MannWhitney test;
  double below = 0;
  double ties = 0;
  for (const auto& [value, count] : counts) {
    test.u += count.first * (below + count.second / 2);
    below += count.second;
    ties += std::pow(count.first + count.second, 3) - (count.first + count.second);
  }
  const auto pairs = static_cast<double>(a.size() * b.size());
  const auto n = static_cast<double>(a.size() + b.size());
  const double variance = pairs / 12 * (n + 1 - ties / (n * (n - 1)));
  if (variance > 0) {
    test.p =
        std::min(1.0, std::erfc((std::abs(test.u - pairs / 2) - 0.5) / std::sqrt(2 * variance)));
  }
  return test;
}

double VarghaDelaneyA(std::span<const double> a, std::span<const double> b) {
  return MannWhitneyTest(a, b).u / static_cast<double>(a.size() * b.size());
}

double EnrichmentTest::LogProbability(int64_t tp, int64_t fp) const {
  if (share_ > 0) return LogChoose(tp + fp, tp) + tp * std::log(share_) + fp * std::log1p(-share_);
  return LogChoose(positives_, tp) + LogChoose(controls_, fp) -
         LogChoose(positives_ + controls_, tp + fp);
}

bool EnrichmentTest::IsAboveChance(int64_t tp, int64_t fp) const {
  return share_ > 0 ? tp > share_ * (tp + fp) : tp * controls_ > fp * positives_;
}

double EnrichmentTest::Ratio(int64_t tp, int64_t fp) const {
  const double odds = share_ > 0 ? share_ / (1 - share_)
                                 : static_cast<double>(positives_ - tp) / (controls_ - fp + 1);
  return odds * fp / (tp + 1);
}

// Sums whichever tail falls away from the outcome.
double EnrichmentTest::LogP(int64_t tp, int64_t fp) const {
  constexpr double kNegligible = 1e-17;
  const bool upper = IsAboveChance(tp, fp);
  double sum = upper ? 1 : 0;
  double term = 1;
  for (int64_t step = 0; term > kNegligible; ++step) {
    if (!upper && (tp - step == 0 || (share_ == 0 && fp + step == controls_))) break;
    term *= upper ? Ratio(tp + step, fp - step) : 1 / Ratio(tp - step - 1, fp + step + 1);
    sum += term;
  }
  return upper ? std::min(0.0, LogProbability(tp, fp) + std::log(sum))
               : std::log1p(-std::exp(LogProbability(tp, fp)) * sum);
}

// The outcome's own tail, and the part of the other in which no outcome is more likely.
double TwoSidedFisherLogP(int64_t positives, int64_t controls, int64_t tp, int64_t fp) {
  constexpr double kEquallyLikely = 1e-7;
  const EnrichmentTest test(positives, controls);
  if (!test.IsAboveChance(tp, fp)) std::tie(tp, fp) = std::pair(positives - tp, controls - fp);
  const int64_t passed = tp + fp;
  const int64_t least = std::max<int64_t>(0, passed - controls);
  const double bar = test.LogProbability(tp, fp) + kEquallyLikely;
  int64_t low = least;
  for (int64_t high = tp; low < high;) {
    const int64_t middle = (low + high) / 2;
    test.LogProbability(middle, passed - middle) <= bar ? low = middle + 1 : high = middle;
  }
  const double own = test.LogP(tp, fp);
  if (low == least) return own;
  const double other = test.LogP(positives - (low - 1), controls - (passed - (low - 1)));
  return std::min(0.0, own + std::log1p(std::exp(other - own)));
}

std::vector<double> LogQValues(std::span<const double> log_ps) {
  std::vector<double> log_qs(log_ps.size());
  double lowest = 0;
  for (size_t rank = log_ps.size(); rank > 0; --rank) {
    log_qs[rank - 1] = lowest =
        std::min(lowest, log_ps[rank - 1] + std::log(static_cast<double>(log_ps.size()) / rank));
  }
  return log_qs;
}

}  // namespace ensig
