#include "ensig/study/checkpoint.h"

#include <algorithm>
#include <cmath>

#include "ensig/features/feature_set.h"
#include "ensig/runtime/status.h"
#include "ensig/study/spec.h"

namespace ensig {
namespace {

using Doubles = google::protobuf::RepeatedField<double>;
constexpr int64_t kWidth = std::tuple_size_v<Metrics>;

void Flatten(std::span<const Metrics> points, Doubles& values) {
  for (const Metrics& point : points) values.Add(point.begin(), point.end());
}

std::vector<Metrics> PointsOf(const Doubles& values) {
  std::vector<Metrics> points(values.size() / kWidth);
  for (int64_t at = 0; at < std::ssize(points); ++at)
    std::copy_n(values.begin() + at * kWidth, kWidth, points[at].begin());
  return points;
}

void Copy(const auto& from, auto* to) { to->Add(from.begin(), from.end()); }

template <typename T>
std::vector<T> VectorOf(const google::protobuf::RepeatedField<T>& values) {
  return {values.begin(), values.end()};
}

bool AreFinite(const auto& values) {
  return std::ranges::all_of(values, [](auto value) { return std::isfinite(value); });
}

bool Holds(const Doubles& values, int64_t points) {
  return values.size() == points * kWidth && AreFinite(values);
}

bool Fits(const Study& study, int contrast, const v1::UnitRecord& unit) {
  if (unit.method() < 0 || unit.method() >= std::ssize(study.methods) || unit.run() < 0 ||
      unit.run() >= study.validation.runs)
    return false;
  const Method& method = study.methods[unit.method()];
  if (method.keeps_calls) {
    const auto roles = RolesInRun(study, contrast, unit.run());
    if (!roles.ok() || std::ranges::count(*roles, kTest) != unit.right_size()) return false;
  }
  const int64_t width = study.tables[method.feature_set].values.cols;
  const bool has_scores = method.refit && !method.baseline && !study.validation.sees_test;
  return !unit.columns().empty() && unit.columns_size() <= width &&
         std::ranges::all_of(unit.columns(),
                             [&](int32_t column) { return column >= 0 && column < width; }) &&
         Holds(unit.metrics(), 1) &&
         Holds(unit.grid(), method.tuned ? std::ssize(method.learner->grid) : 0) &&
         Holds(unit.curve(),
               method.sweeps() ? std::min<int64_t>(study.spec.max_size(), width) : 0) &&
         AreFinite(unit.positive_scores()) && AreFinite(unit.control_scores()) &&
         (!has_scores || (!unit.positive_scores().empty() && !unit.control_scores().empty()));
}

bool Fits(const Study& study, int contrast, const v1::OutcomeRecord& outcome) {
  const v1::ContrastResult& result = outcome.result();
  const auto is_method = [&](int at) { return at >= 0 && at < result.performances_size(); };
  const auto are_calls = [&](const v1::CallsRecord& calls) {
    return calls.accuracies_size() == study.validation.runs && AreFinite(calls.accuracies()) &&
           calls.right_size() == study.contrasts[contrast].sample.size();
  };
  return study.contrasts.size() > 1 && result.name() == study.contrasts[contrast].name &&
         result.finding_size() >= (study.spec.has_consensus() ? 1 : 2) &&
         std::ranges::equal(result.performances(), study.methods,
                            [](const v1::Performance& row, const Method& method) {
                              return row.baseline() == method.baseline && !row.independent();
                            }) &&
         std::ranges::all_of(result.comparisons(),
                             [&](const v1::Comparison& pair) {
                               return is_method(pair.first()) && is_method(pair.second());
                             }) &&
         outcome.calls_size() == std::ranges::count(study.methods, true, &Method::keeps_calls) &&
         std::ranges::all_of(outcome.calls(), are_calls) &&
         (!outcome.has_model() ||
          (FindsSignatures(study.spec) && CheckFeatures(outcome.model().features()).ok()));
}

}  // namespace

CheckpointPointer CheckpointOf(const UnitResult& result) {
  auto checkpoint = std::make_shared<v1::Checkpoint>();
  checkpoint->set_contrast(result.unit.contrast);
  v1::UnitRecord& unit = *checkpoint->mutable_unit();
  unit.set_method(result.unit.method);
  unit.set_run(result.unit.run);
  unit.set_separated(static_cast<int>(result.separated));
  Flatten({&result.metrics, 1}, *unit.mutable_metrics());
  Flatten(result.curve, *unit.mutable_curve());
  Flatten(result.grid, *unit.mutable_grid());
  Copy(result.columns, unit.mutable_columns());
  Copy(result.held_out.positives, unit.mutable_positive_scores());
  Copy(result.held_out.controls, unit.mutable_control_scores());
  Copy(result.right, unit.mutable_right());
  return checkpoint;
}

UnitResult UnitResultOf(const v1::Checkpoint& checkpoint) {
  const v1::UnitRecord& unit = checkpoint.unit();
  return {.unit = {checkpoint.contrast(), unit.method(), unit.run()},
          .columns = VectorOf(unit.columns()),
          .metrics = PointsOf(unit.metrics()).front(),
          .curve = PointsOf(unit.curve()),
          .grid = PointsOf(unit.grid()),
          .separated = unit.separated(),
          .held_out = {VectorOf(unit.positive_scores()), VectorOf(unit.control_scores())},
          .right = VectorOf(unit.right())};
}

CheckpointPointer CheckpointOf(int contrast, const Outcome& outcome) {
  auto checkpoint = std::make_shared<v1::Checkpoint>();
  checkpoint->set_contrast(contrast);
  v1::OutcomeRecord& record = *checkpoint->mutable_outcome();
  *record.mutable_result() = outcome.result;
  if (outcome.model) *record.mutable_model() = *outcome.model;
  for (const Calls& calls : outcome.calls) {
    v1::CallsRecord& added = *record.add_calls();
    Copy(calls.accuracies, added.mutable_accuracies());
    Copy(calls.right, added.mutable_right());
  }
  for (const std::vector<Metrics>& runs : outcome.runs)
    Flatten(runs, *record.add_runs()->mutable_metrics());
  return checkpoint;
}

Outcome OutcomeOf(const v1::Checkpoint& checkpoint) {
  const v1::OutcomeRecord& record = checkpoint.outcome();
  Outcome outcome{.result = record.result()};
  if (record.has_model()) outcome.model = record.model();
  for (const v1::CallsRecord& calls : record.calls())
    outcome.calls.push_back({VectorOf(calls.accuracies()), VectorOf(calls.right())});
  for (const v1::RunsRecord& runs : record.runs()) outcome.runs.push_back(PointsOf(runs.metrics()));
  return outcome;
}

absl::Status CheckCheckpoint(const Study& study, const v1::Checkpoint& checkpoint) {
  const int contrast = checkpoint.contrast();
  if (contrast >= 0 && contrast < std::ssize(study.contrasts) &&
      (checkpoint.has_unit() ? Fits(study, contrast, checkpoint.unit())
                             : Fits(study, contrast, checkpoint.outcome()))) {
    return absl::OkStatus();
  }
  return BadInput("the saved work does not fit this study; run it again");
}

void Ledger::Add(CheckpointPointer checkpoint) {
  const int contrast = checkpoint->contrast();
  if (checkpoint->has_outcome()) {
    units_.erase(contrast);
    outcomes_[contrast] = std::move(checkpoint);
  } else if (!outcomes_.contains(contrast)) {
    const std::pair key(checkpoint->unit().run(), checkpoint->unit().method());
    units_[contrast][key] = std::move(checkpoint);
  }
}

std::vector<CheckpointPointer> Ledger::All() const {
  std::vector<CheckpointPointer> all;
  for (const auto& [contrast, units] : units_) {
    for (const auto& [key, unit] : units) all.push_back(unit);
  }
  for (const auto& [contrast, outcome] : outcomes_) all.push_back(outcome);
  std::ranges::stable_sort(all, {}, &v1::Checkpoint::contrast);
  return all;
}

}  // namespace ensig
