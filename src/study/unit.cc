#include "ensig/study/unit.h"

#include <algorithm>
#include <utility>

#include "ensig/runtime/status.h"
#include "src/study/tuning.h"

namespace ensig {
namespace {

std::shared_ptr<const Ranking> Rank(const Study& study, const Unit& unit, const Sample& sample,
                                    const Context& context) {
  const Method& method = study.methods[unit.method];
  return std::make_shared<Ranking>(method.ranker(study.tables[method.feature_set].values, sample,
                                                 study.spec.max_size(), context));
}

Dataset DatasetOf(const Study& study, const Unit& unit, std::span<const int32_t> columns) {
  return {study.records, study.tables[study.methods[unit.method].feature_set].values, columns};
}

Random InnerRandom(const Study& study, const Unit& unit) {
  return Random(study.spec.seed(), Stream::kInnerSplit).For(unit.contrast).For(unit.run);
}

absl::StatusOr<RankedUnit> Split(const Study& study, const Unit& unit) {
  const Contrast& contrast = study.contrasts[unit.contrast];
  if (unit.run == Unit::kRefit) {
    return RankedUnit{.unit = unit, .train = contrast.sample, .test = contrast.independent};
  }
  ENSIG_ASSIGN_OR_RETURN(const std::vector<Role> roles, RolesInRun(study, unit.contrast, unit.run));
  const auto part = [&](Role role) {
    return contrast.sample.Where([&](int64_t at) { return roles[at] == role; });
  };
  return RankedUnit{unit, part(kTrain), part(kValidation), part(kTest)};
}

absl::Status FitClassifier(const Study& study, TrainedUnit& trained, const Context& context) {
  const Unit unit = trained.ranked->unit;
  const Method& method = study.methods[unit.method];
  Lesson lesson{DatasetOf(study, unit, trained.columns), trained.ranked->train, study.spec,
                Random(study.spec.seed(), Stream::kLearner).For(unit.contrast).For(unit.run),
                unit.run == Unit::kRefit};
  if (method.tuned) lesson.setting = method.learner->grid.back();
  if (method.tuned && !study.validation.sees_test) {
    ENSIG_ASSIGN_OR_RETURN(
        trained.grid, TryGridInside(*method.learner, lesson, InnerRandom(study, unit), context));
    lesson.setting = method.learner->grid[BestBy(kGm, trained.grid)];
  }
  ENSIG_ASSIGN_OR_RETURN(trained.classifier, method.learner->fit(lesson, context));
  return absl::OkStatus();
}

}  // namespace

void HeldOutScores::Add(std::span<const float> scores, int64_t positive_count, int64_t most) {
  const auto take = [&](std::span<const float> from, std::vector<float>& to) {
    const int64_t count = std::min(most, std::ssize(from));
    for (int64_t i = 0; i < count; ++i) to.push_back(from[i * std::ssize(from) / count]);
  };
  take(scores.first(positive_count), positives);
  take(scores.subspan(positive_count), controls);
}

void HeldOutScores::Add(const HeldOutScores& other) {
  positives.insert(positives.end(), other.positives.begin(), other.positives.end());
  controls.insert(controls.end(), other.controls.begin(), other.controls.end());
}

Unit UnitAt(const Study& study, int64_t index) {
  const int64_t methods = std::ssize(study.methods);
  return {.contrast = static_cast<int>(index / methods / study.validation.runs),
          .method = static_cast<int>(index % methods),
          .run = static_cast<int>(index / methods % study.validation.runs)};
}

int64_t IndexOf(const Study& study, const Unit& unit) {
  return (int64_t{unit.contrast} * study.validation.runs + unit.run) * std::ssize(study.methods) +
         unit.method;
}

std::vector<Unit> IndependentRefits(const Study& study) {
  std::vector<Unit> units;
  for (int contrast = 0; contrast < std::ssize(study.contrasts); ++contrast) {
    for (int method = 0; method < std::ssize(study.methods); ++method) {
      if (study.methods[method].refit && !study.methods[method].sweeps()) {
        units.push_back({contrast, method, Unit::kRefit});
      }
    }
  }
  return units;
}

absl::StatusOr<std::vector<Role>> RolesInRun(const Study& study, int contrast, int run) {
  const Validation& validation = study.validation;
  const int turns = validation.rotate ? static_cast<int>(validation.shares.size()) : 1;
  const auto parts =
      Partition(study.contrasts[contrast].sample, validation.shares, validation.down_sample,
                Random(study.spec.seed(), Stream::kSplit).For(contrast).For(run / turns));
  if (!parts) {
    return BadInput("{} has too few groups to give every part of a split both classes",
                    study.contrasts[contrast].name);
  }
  const size_t last = validation.shares.size() - 1;
  std::vector<Role> roles(parts->size());
  std::ranges::transform(*parts, roles.begin(), [&](uint8_t part) {
    if (part == kUnused) return kLeftOut;
    if (validation.rotate) return part == run % turns ? kTest : kTrain;
    return part == last ? kTest : static_cast<Role>(part);
  });
  return roles;
}

std::optional<Unit> RankedLike(const Study& study, const Unit& unit) {
  const Method& method = study.methods[unit.method];
  if (method.chooser != nullptr) return Unit{unit.contrast, method.ranks_like, unit.run};
  if (!method.sweeps() || (!study.validation.sees_test && unit.run != Unit::kRefit)) {
    return std::nullopt;
  }
  return Unit{unit.contrast, method.ranks_like, Unit::kRefit};
}

absl::StatusOr<std::shared_ptr<const Ranking>> RankShared(const Study& study, const Unit& like,
                                                          const Context& context) {
  const Method& method = study.methods[like.method];
  ENSIG_ASSIGN_OR_RETURN(const RankedUnit split, Split(study, like));
  if (method.chooser == nullptr) return Rank(study, like, split.train, context);
  ENSIG_ASSIGN_OR_RETURN(Ranking chosen, method.chooser(study, method, split.train,
                                                        InnerRandom(study, like), context));
  return std::make_shared<const Ranking>(std::move(chosen));
}

absl::StatusOr<RankedUnit> RankUnit(const Study& study, const Unit& unit,
                                    std::shared_ptr<const Ranking> shared, const Context& context) {
  ENSIG_ASSIGN_OR_RETURN(RankedUnit ranked, Split(study, unit));
  ranked.ranking = std::move(shared);
  if (study.methods[unit.method].sweeps() && !ranked.ranking) {
    ranked.ranking = Rank(study, unit, ranked.train, context);
  }
  ENSIG_RETURN_IF_ERROR(context.Check());
  return ranked;
}

absl::StatusOr<TrainedUnit> TrainUnit(const Study& study, std::shared_ptr<const RankedUnit> ranked,
                                      const Context& context) {
  const Unit unit = ranked->unit;
  const Method& method = study.methods[unit.method];
  TrainedUnit trained{.ranked = std::move(ranked), .columns = method.columns};
  const RankedUnit& split = *trained.ranked;
  if (split.ranking) trained.columns = split.ranking->columns;
  if (method.sweeps()) {
    const int64_t size = unit.size > 0 ? unit.size : study.spec.max_size();
    trained.columns.resize(std::min(size, std::ssize(trained.columns)));
  }
  const Dataset data = DatasetOf(study, unit, trained.columns);
  if (method.sweeps() && unit.size == 0) {
    ENSIG_ASSIGN_OR_RETURN(trained.sweep, Sweep::Fit(data.features, split.train, data.columns,
                                                     {.ridge = RidgeOf(study.spec)}, context));
    if (split.validation.size() > 0) {
      trained.columns.resize(ValidatedSize(*trained.sweep, data.features, split.validation,
                                           study.spec.keep(), context));
    }
  } else {
    ENSIG_RETURN_IF_ERROR(FitClassifier(study, trained, context));
  }
  ENSIG_RETURN_IF_ERROR(context.Check());
  return trained;
}

absl::StatusOr<UnitResult> EvaluateUnit(const Study& study, const TrainedUnit& trained,
                                        const Context& context) {
  const Sample& test = trained.ranked->test;
  UnitResult result{.unit = trained.ranked->unit, .columns = trained.columns, .grid = trained.grid};
  const Dataset data = DatasetOf(study, result.unit, trained.columns);
  const Method& method = study.methods[result.unit.method];
  // All runs together keep enough scores for a calibration and a threshold.
  const int runs =
      result.unit.size > 0 ? std::min(study.validation.runs, kRepeatedRuns) : study.validation.runs;
  const int64_t kept = method.refit && !method.baseline ? 1 + 100'000 / std::max(1, runs) : 0;
  if (result.unit.run == Unit::kRefit) {
    result.ranking = trained.ranked->ranking;
    result.classifier = trained.classifier;
  }
  if (trained.sweep) {
    trained.sweep->Score(
        data.features, test.rows, context, [&](int64_t size, std::span<const float> scores) {
          result.curve.push_back(trained.sweep->Repeats(size) ? result.curve.back()
                                                              : Evaluate(scores, test.positives));
          const bool is_best = study.validation.sees_test
                                   ? size == 1 || result.curve.back()[kMcc] > result.metrics[kMcc]
                                   : size == std::ssize(trained.columns);
          if (!is_best) return;
          result.columns.assign(trained.columns.begin(), trained.columns.begin() + size);
          result.metrics = result.curve.back();
          if (!study.validation.sees_test) result.held_out.Add(scores, test.positives, kept);
        });
    result.separated = trained.sweep->separated();
  } else if (method.tuned && study.validation.sees_test) {
    result.grid = TryGrid(*method.learner, *trained.classifier, data, test, context);
    result.metrics = result.grid[BestBy(kGm, result.grid)];
  } else if (test.size() > 0) {
    const std::vector<double> exact = trained.classifier->Score(data, test.rows, context);
    const std::vector<float> scores(exact.begin(), exact.end());
    result.metrics = Evaluate(scores, test.positives, trained.classifier->boundary());
    for (int64_t at = 0; method.keeps_calls && at < test.size(); ++at) {
      result.right.push_back((scores[at] > trained.classifier->boundary()) ==
                             (at < test.positives));
    }
    result.held_out.Add(scores, test.positives, kept);
  }
  ENSIG_RETURN_IF_ERROR(context.Check());
  return result;
}

}  // namespace ensig
