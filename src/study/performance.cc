#include "src/study/performance.h"

#include <algorithm>

#include "ensig/numeric/ordering.h"
#include "ensig/numeric/significance.h"

namespace ensig {
namespace {

std::vector<Metrics> MeanOf(std::span<const UnitResult> runs,
                            std::vector<Metrics> UnitResult::* points) {
  std::vector<Metrics> means((runs.front().*points).size());
  for (size_t at = 0; at < means.size(); ++at) {
    for (const UnitResult& run : runs) {
      std::ranges::transform(means[at], (run.*points)[at], means[at].begin(), std::plus());
    }
    for (double& sum : means[at]) sum /= static_cast<double>(runs.size());
  }
  return means;
}

void AddGrid(const Method& method, std::span<const UnitResult> runs, v1::Performance& performance) {
  for (const Metrics& mean : MeanOf(runs, &UnitResult::grid)) {
    const int at = performance.grid_size();
    v1::GridPoint& point = *performance.add_grid();
    point.set_setting(method.learner->grid[at]);
    *point.mutable_mean() = ToMessage(mean);
    point.set_wins(static_cast<int>(std::ranges::count_if(
        runs, [&](const UnitResult& run) { return BestBy(kGm, run.grid) == at; })));
  }
}

}  // namespace

std::vector<Metrics> MeanCurve(std::span<const UnitResult> runs) {
  return MeanOf(runs, &UnitResult::curve);
}

int SizeOf(const Study& study, const Method& method, std::span<const UnitResult> runs) {
  if (method.sweeps() && study.validation.sees_test)
    return static_cast<int>(BestBy(kMcc, MeanCurve(runs))) + 1;
  std::vector<int64_t> sizes;
  for (const UnitResult& run : runs) sizes.push_back(std::ssize(run.columns));
  return static_cast<int>(Median(sizes));
}

std::vector<Metrics> ReportedRuns(const Study& study, const Method& method,
                                  std::span<const UnitResult> runs) {
  std::vector<Metrics> metrics;
  if (study.validation.sees_test && (method.sweeps() || method.tuned)) {
    const auto points = method.tuned ? &UnitResult::grid : &UnitResult::curve;
    const int64_t best = BestBy(method.tuned ? kGm : kMcc, MeanOf(runs, points));
    for (const UnitResult& run : runs) metrics.push_back((run.*points)[best]);
  } else {
    for (const UnitResult& run : runs) metrics.push_back(run.metrics);
  }
  return metrics;
}

v1::Performance PerformanceOf(const Study& study, const Method& method,
                              std::span<const UnitResult> runs) {
  v1::Performance performance;
  performance.set_features(method.name);
  performance.set_learner(method.learner_name);
  performance.set_ranker(method.ranker_name);
  performance.set_baseline(method.baseline);
  performance.set_size(SizeOf(study, method, runs));
  performance.set_runs(static_cast<int>(runs.size()));
  const Estimate estimate =
      EstimateFromRuns(ReportedRuns(study, method, runs), study.validation.shares.back());
  *performance.mutable_mean() = ToMessage(estimate.mean);
  if (runs.size() > 1) *performance.mutable_sd() = ToMessage(estimate.sd);
  if (runs.size() > 1 && !study.validation.sees_test) {
    *performance.mutable_low() = ToMessage(estimate.low);
    *performance.mutable_high() = ToMessage(estimate.high);
  }
  AddGrid(method, runs, performance);
  if (method.compared) {
    for (const Metrics& point : MeanCurve(runs)) *performance.add_curve() = ToMessage(point);
  }
  return performance;
}

v1::Tradeoff TradeoffOf(std::vector<HeldOutScores> runs, double controls_per_positive) {
  constexpr size_t kSteps = 40;
  std::array<std::array<double, 2>, 2 * kSteps> passing{};
  for (HeldOutScores& run : runs) {
    const std::array classes = {&run.positives, &run.controls};
    // Quantiles of both classes, so that both axes are covered evenly.
    std::vector<float> thresholds;
    for (std::vector<float>* own : classes) {
      Sort(*own);
      for (size_t step = 0; step < kSteps; ++step)
        thresholds.push_back((*own)[step * own->size() / kSteps]);
    }
    std::ranges::sort(thresholds, std::greater());
    for (size_t at = 0; at < thresholds.size(); ++at) {
      for (const int side : {0, 1}) {
        const std::vector<float>& own = *classes[side];
        passing[at][side] +=
            static_cast<double>(own.end() - std::ranges::lower_bound(own, thresholds[at])) /
            static_cast<double>(own.size() * runs.size());
      }
    }
  }
  v1::Tradeoff tradeoff;
  for (const auto& [found, mistaken] : passing) {
    tradeoff.add_true_positive_rates(static_cast<float>(found));
    tradeoff.add_false_positive_rates(static_cast<float>(mistaken));
    tradeoff.add_precisions(static_cast<float>(found / (found + controls_per_positive * mistaken)));
  }
  return tradeoff;
}

void AddComparisons(std::span<const std::vector<Metrics>> methods, v1::ContrastResult& result) {
  const auto column = [&](int method, size_t metric) {
    std::vector<double> values;
    for (const Metrics& run : methods[method]) values.push_back(run[metric]);
    return values;
  };
  for (int first = 0; first < std::ssize(methods); ++first) {
    for (int second = first + 1; second < std::ssize(methods); ++second) {
      Metrics a{};
      for (size_t metric = 0; metric < a.size(); ++metric)
        a[metric] = VarghaDelaneyA(column(first, metric), column(second, metric));
      v1::Comparison& comparison = *result.add_comparisons();
      comparison.set_first(first);
      comparison.set_second(second);
      *comparison.mutable_a() = ToMessage(a);
    }
  }
}

}  // namespace ensig
