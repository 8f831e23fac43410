#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "ensig/evaluation/metrics.h"
#include "ensig/learning/sweep.h"
#include "ensig/sampling/partition.h"
#include "ensig/study/study.h"

// A unit is one method on one run of one contrast. It passes through three steps, each a pure
// function of the study and the unit, so that units may run in any order and on any thread.
namespace ensig {

struct Unit {
  // In place of a run: fit all the contrast's records, and test on its independent ones.
  static constexpr int kRefit = -1;

  int contrast = 0;
  int method = 0;
  int run = 0;
  int size = 0;  // If set, a signature is fitted at just this size.

  auto operator<=>(const Unit&) const = default;
};

// Where the size is chosen on the test parts, this many runs are fitted again at that size, for
// their scores.
inline constexpr int kRepeatedRuns = 10;

// For index in [0, study.units()): by contrast, then run, then method.
Unit UnitAt(const Study& study, int64_t index);

int64_t IndexOf(const Study& study, const Unit& unit);
// The refits that need not wait for the runs, because they have no size to choose.
std::vector<Unit> IndependentRefits(const Study& study);

enum Role : uint8_t { kTrain, kValidation, kTest, kLeftOut };

// The role of each member of the contrast in a run; the same for every method.
absl::StatusOr<std::vector<Role>> RolesInRun(const Study& study, int contrast, int run);

// If this unit shares its ranking, or its choice of columns, with others: the one that stands for
// them all.
std::optional<Unit> RankedLike(const Study& study, const Unit& unit);
absl::StatusOr<std::shared_ptr<const Ranking>> RankShared(const Study& study, const Unit& like,
                                                          const Context& context);

struct RankedUnit {
  Unit unit;
  Sample train;
  Sample validation;
  Sample test;
  std::shared_ptr<const Ranking> ranking;  // Null for a method that uses all its columns.
};

// `shared` is RankShared()'s result for RankedLike(), or null if there is none.
absl::StatusOr<RankedUnit> RankUnit(const Study& study, const Unit& unit,
                                    std::shared_ptr<const Ranking> shared, const Context& context);

struct TrainedUnit {
  std::shared_ptr<const RankedUnit> ranked;
  std::optional<Sweep> sweep;
  std::shared_ptr<const Classifier> classifier;  // In place of a sweep.
  // The model's columns. For a sweep, its size as chosen on the validation part, or all.
  std::vector<int32_t> columns;
  std::vector<Metrics> grid;  // For each setting, if one was chosen inside the training part.
};

absl::StatusOr<TrainedUnit> TrainUnit(const Study& study, std::shared_ptr<const RankedUnit> ranked,
                                      const Context& context);

struct HeldOutScores {
  std::vector<float> positives;
  std::vector<float> controls;

  // Takes an even spread of up to `most` of each class. The positives' scores come first.
  void Add(std::span<const float> scores, int64_t positive_count, int64_t most);
  void Add(const HeldOutScores& other);
};

struct UnitResult {
  Unit unit;
  std::vector<int32_t> columns;  // At the run's own best size.
  Metrics metrics{};             // On the test part, at that size.
  std::vector<Metrics> curve;    // The same for each size of a sweep.
  std::vector<Metrics> grid;     // For each setting of a tuned learner.
  int64_t separated = 0;
  HeldOutScores held_out;   // Only for a method whose model is saved.
  std::vector<bool> right;  // For each test record, if the method keeps its calls.
  // Of a refit.
  std::shared_ptr<const Ranking> ranking;
  std::shared_ptr<const Classifier> classifier;
};

absl::StatusOr<UnitResult> EvaluateUnit(const Study& study, const TrainedUnit& trained,
                                        const Context& context);

}  // namespace ensig
