#pragma once

#include <map>
#include <memory>
#include <vector>

#include "ensig/study/outcome.h"
#include "ensig/v1/checkpoint.pb.h"

namespace ensig {

// Finished work as messages, without any loss, so that a study can resume or be sharded.

using CheckpointPointer = std::shared_ptr<const v1::Checkpoint>;

// Of a run, not of a refit.
CheckpointPointer CheckpointOf(const UnitResult& result);
CheckpointPointer CheckpointOf(int contrast, const Outcome& outcome);

// Refuses a checkpoint that this study could not have made. The others can be converted back.
absl::Status CheckCheckpoint(const Study& study, const v1::Checkpoint& checkpoint);
UnitResult UnitResultOf(const v1::Checkpoint& checkpoint);
Outcome OutcomeOf(const v1::Checkpoint& checkpoint);

// For each contrast, its outcome, or else its finished units.
class Ledger {
 public:
  void Add(CheckpointPointer checkpoint);
  // In the order of their contrasts, runs and methods.
  std::vector<CheckpointPointer> All() const;

 private:
  std::map<int, CheckpointPointer> outcomes_;
  std::map<int, std::map<std::pair<int, int>, CheckpointPointer>> units_;
};

}  // namespace ensig
