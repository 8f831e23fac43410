#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ensig/study/outcome.h"
#include "ensig/v1/events.pb.h"

namespace ensig {

// The results of one contrast's units, as they arrive in any order.
class Tally {
 public:
  // `study` must outlive the Tally.
  Tally(const Study& study, int contrast);

  void Add(UnitResult result);

  // A run that was added, with its method's running estimate and signature.
  v1::RunFinished Describe(const Unit& unit) const;

  // The refit that is due if `unit`, just added, was the last run of its method.
  std::optional<Unit> RefitAfter(const Unit& unit) const;

  bool complete() const { return missing_ == 0; }
  std::span<const MethodResults> methods() const { return methods_; }

 private:
  struct Running {
    int runs = 0;
    double auroc_sum = 0;
    std::vector<double>
        votes;  // For each column: how often it was chosen, and a little for how early.
  };

  const Study* study_;
  int contrast_;
  std::vector<MethodResults> methods_;
  std::vector<Running> running_;
  int64_t missing_ = 0;
};

}  // namespace ensig
