#include "ensig/study/tally.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace ensig {

Tally::Tally(const Study& study, int contrast) : study_(&study), contrast_(contrast) {
  for (const Method& method : study.methods) {
    methods_.push_back({.runs = std::vector<UnitResult>(study.validation.runs)});
    running_.push_back({.votes = std::vector<double>(method.sweeps() ? method.columns.size() : 0)});
    missing_ += study.validation.runs + (method.refit ? 1 : 0);
  }
}

void Tally::Add(UnitResult result) {
  const Unit unit = result.unit;
  --missing_;
  if (unit.run == Unit::kRefit) {
    methods_[unit.method].refit = std::move(result);
    return;
  }
  Running& running = running_[unit.method];
  ++running.runs;
  running.auroc_sum += result.metrics[kAuroc];
  for (size_t rank = 0; !running.votes.empty() && rank < result.columns.size(); ++rank) {
    running.votes[result.columns[rank]] += 1 + 1e-5 / static_cast<double>(rank + 1);
  }
  methods_[unit.method].runs[unit.run] = std::move(result);
}

v1::RunFinished Tally::Describe(const Unit& unit) const {
  constexpr int64_t kShown = 10;
  const Method& method = study_->methods[unit.method];
  const UnitResult& result = methods_[unit.method].runs[unit.run];
  const Running& running = running_[unit.method];
  v1::RunFinished run;
  run.set_contrast(study_->contrasts[contrast_].name);
  run.set_features(method.name);
  run.set_learner(method.learner_name);
  run.set_run(unit.run + 1);
  *run.mutable_metrics() = ToMessage(result.metrics);
  run.set_size(static_cast<int>(result.columns.size()));
  run.set_running_auroc(running.auroc_sum / running.runs);
  std::vector<int> leaders(running.votes.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const int64_t shown = std::min(kShown, std::ssize(leaders));
  std::ranges::partial_sort(leaders, leaders.begin() + shown, {},
                            [&](int column) { return -running.votes[column]; });
  for (const int column : std::span(leaders).first(shown)) {
    if (running.votes[column] > 0) {
      run.add_running_signature(study_->tables[method.feature_set].set.features(column).name());
    }
  }
  return run;
}

std::optional<Unit> Tally::RefitAfter(const Unit& unit) const {
  const Method& method = study_->methods[unit.method];
  if (unit.run == Unit::kRefit || !method.refit || !method.sweeps() ||
      running_[unit.method].runs < study_->validation.runs) {
    return std::nullopt;
  }
  return RefitUnit(*study_, contrast_, unit.method, methods_[unit.method]);
}

}  // namespace ensig
