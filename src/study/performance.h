#pragma once

#include "ensig/study/outcome.h"

namespace ensig {

// What the runs of one method come to.

// Test means for each size of a sweep.
std::vector<Metrics> MeanCurve(std::span<const UnitResult> runs);
int SizeOf(const Study& study, const Method& method, std::span<const UnitResult> runs);
// Each run's metrics: at its own size and setting, or at those that are best on all test parts.
std::vector<Metrics> ReportedRuns(const Study& study, const Method& method,
                                  std::span<const UnitResult> runs);
v1::Performance PerformanceOf(const Study& study, const Method& method,
                              std::span<const UnitResult> runs);

// The runs' mean ROC and precision-recall curves, where each positive comes with this many
// controls.
v1::Tradeoff TradeoffOf(std::vector<HeldOutScores> runs, double controls_per_positive);

// Sets each pair of methods against each other, by their reported runs.
void AddComparisons(std::span<const std::vector<Metrics>> methods, v1::ContrastResult& result);

}  // namespace ensig
