#pragma once

#include <functional>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "ensig/study/checkpoint.h"
#include "ensig/v1/events.pb.h"

namespace ensig {

// A study to run, and where its work is kept. An error from any function ends the study.
struct StudyOrder {
  using TakeCheckpoint = absl::FunctionRef<absl::Status(v1::Checkpoint)>;

  v1::StudySpec spec;  // Resolved, with its files located.
  std::string folder;  // For the results.
  // Passes on the checkpoints of earlier attempts.
  std::function<absl::Status(TakeCheckpoint)> read_checkpoints;
  // Gets an event, a checkpoint, or both, one call at a time. The End comes last, once no task of
  // the study is running.
  std::function<absl::Status(std::optional<v1::Event>, CheckpointPointer)> publish;
  // Called on a worker once the result files are written.
  std::function<absl::Status(const v1::End&)> keep_results;
};

}  // namespace ensig
