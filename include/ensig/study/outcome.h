#pragma once

#include <optional>
#include <vector>

#include "ensig/study/unit.h"

// Reduces a contrast's units, in index order, to its results.
namespace ensig {

struct MethodResults {
  std::vector<UnitResult> runs;
  std::optional<UnitResult> refit;
};

// The refit that a method needs, once all its runs are in.
Unit RefitUnit(const Study& study, int contrast, int method, const MethodResults& results);

struct Calls {
  std::vector<double> accuracies;  // For each run.
  std::vector<bool> right;         // For each member of the contrast, in the first round of folds.
};

struct Outcome {
  std::vector<Calls> calls;                // For each method that keeps them; those come first.
  std::vector<std::vector<Metrics>> runs;  // For each compared method; those come first.
  v1::ContrastResult result;
  std::optional<v1::Model> model;  // Absent when there is no signature.
};

absl::StatusOr<Outcome> Conclude(const Study& study, int contrast,
                                 std::span<const MethodResults> methods, const Context& context);

}  // namespace ensig
