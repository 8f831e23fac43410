#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "ensig/v1/results.pb.h"

namespace ensig {

// In the order of v1::Metrics' fields and of the result tables' columns.
enum Metric : uint8_t { kAuroc, kAuprc, kMcc, kGm, kPpv, kAccuracy, kSensitivity, kSpecificity };

inline constexpr std::array<std::string_view, 8> kMetricNames = {
    "auroc", "auprc", "mcc", "gm", "ppv", "accuracy", "sensitivity", "specificity"};

using Metrics = std::array<double, kMetricNames.size()>;

// The positives' scores come first, and a score above `boundary` is called positive. MCC and PPV
// are 0 where they are undefined.
Metrics Evaluate(std::span<const float> scores, int64_t positives, float boundary = 0);

// The position of the first point with the highest value of `metric`.
int64_t BestBy(Metric metric, std::span<const Metrics> points);

v1::Metrics ToMessage(const Metrics& metrics);
Metrics FromMessage(const v1::Metrics& message);

struct Estimate {
  Metrics mean{};
  Metrics sd{};  // These three need at least two runs.
  Metrics low{};
  Metrics high{};
};

// Runs share their records, so the 95% interval is Nadeau and Bengio's corrected resampled t: the
// variance of the mean is (1/runs + test/rest) · sd².
Estimate EstimateFromRuns(std::span<const Metrics> runs, double test_share);

}  // namespace ensig
