#include "ensig/evaluation/metrics.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

#include "ensig/numeric/ordering.h"

namespace ensig {
namespace {

double CountAbove(std::span<const float> scores, float boundary) {
  int32_t count = 0;
  for (const float score : scores) count += score > boundary ? 1 : 0;
  return count;
}

}  // namespace

Metrics Evaluate(std::span<const float> scores, int64_t positives, float boundary) {
  const auto p = static_cast<double>(positives);
  const double n = static_cast<double>(scores.size()) - p;
  const double tp = CountAbove(scores.first(positives), boundary);
  const double fp = CountAbove(scores.subspan(positives), boundary);
  const double tn = n - fp;
  const double fn = p - tp;
  const double spread = std::sqrt((tp + fp) * p * n * (tn + fn));
  const Areas areas = AreasUnderCurves(scores, positives);
  Metrics metrics{};
  metrics[kAuroc] = areas.roc;
  metrics[kAuprc] = areas.precision_recall;
  metrics[kMcc] = spread > 0 ? (tp * tn - fp * fn) / spread : 0;
  metrics[kGm] = std::sqrt(tp / p * tn / n);
  metrics[kPpv] = tp > 0 ? tp / (tp + fp) : 0;
  metrics[kAccuracy] = (tp + tn) / (p + n);
  metrics[kSensitivity] = tp / p;
  metrics[kSpecificity] = tn / n;
  return metrics;
}

int64_t BestBy(Metric metric, std::span<const Metrics> points) {
  const auto value = [&](const Metrics& point) { return point[metric]; };
  return std::ranges::max_element(points, {}, value) - points.begin();
}

v1::Metrics ToMessage(const Metrics& metrics) {
  v1::Metrics message;
  for (int metric = 0; metric < std::ssize(metrics); ++metric) {
    v1::Metrics::GetReflection()->SetDouble(&message, v1::Metrics::descriptor()->field(metric),
                                            metrics[metric]);
  }
  return message;
}

Metrics FromMessage(const v1::Metrics& message) {
  Metrics metrics{};
  for (int metric = 0; metric < std::ssize(metrics); ++metric) {
    metrics[metric] =
        v1::Metrics::GetReflection()->GetDouble(message, v1::Metrics::descriptor()->field(metric));
  }
  return metrics;
}

Estimate EstimateFromRuns(std::span<const Metrics> runs, double test_share) {
  const auto count = static_cast<double>(runs.size());
  const double reach = count < 2
                           ? 0
                           : boost::math::quantile(boost::math::students_t(count - 1), 0.975) *
                                 std::sqrt(1 / count + test_share / (1 - test_share));
  Estimate estimate;
  for (size_t metric = 0; metric < kMetricNames.size(); ++metric) {
    double sum = 0;
    for (const Metrics& run : runs) sum += run[metric];
    const double mean = sum / count;
    double squares = 0;
    for (const Metrics& run : runs) squares += (run[metric] - mean) * (run[metric] - mean);
    const double sd = count < 2 ? 0 : std::sqrt(squares / (count - 1));
    estimate.mean[metric] = mean;
    estimate.sd[metric] = sd;
    estimate.low[metric] = std::max(metric == kMcc ? -1.0 : 0.0, mean - reach * sd);
    estimate.high[metric] = std::min(1.0, mean + reach * sd);
  }
  return estimate;
}

}  // namespace ensig
