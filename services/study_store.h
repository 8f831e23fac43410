#pragma once

#include <span>
#include <string>
#include <vector>

#include "actors/study_order.h"
#include "ensig/v1/studies.pb.h"
#include "services/state_folder.h"

namespace ensig {

// The rows of studies, with their events, checkpoints and results. To a caller, another's study
// does not exist. Safe to call from any thread.
class StudyStore {
 public:
  struct Unfinished {
    std::string owner;
    v1::Study study;
    v1::StudySpec plan;
  };

  explicit StudyStore(StateFolder& state) : state_(state) {}

  // In `plan`, a file without a path is one of the state folder's, and is kept until the end.
  absl::Status Add(const std::string& owner, const v1::Study& study, v1::StudySpec plan) const;
  absl::StatusOr<v1::Study> Get(const std::string& owner, const std::string& id) const;
  // Empty if there is none.
  absl::StatusOr<std::vector<v1::Study>> OfRequest(const std::string& owner,
                                                   const std::string& request_id) const;
  // Ids sort by age.
  absl::StatusOr<std::vector<v1::Study>> List(const std::string& owner, const std::string& after,
                                              int count) const;
  // The digest of one of its result files.
  absl::StatusOr<std::string> FindResult(const std::string& owner, const std::string& id,
                                         const std::string& name) const;
  absl::Status Remove(const std::string& id) const;

  // The rest serves studies that run.

  absl::StatusOr<std::vector<Unfinished>> AllUnfinished() const;
  // Drops checkpoints of another version, and returns the number of the last event.
  absl::StatusOr<int64_t> Reopen(const std::string& id) const;
  absl::Status ReadCheckpoints(const std::string& id, StudyOrder::TakeCheckpoint take) const;
  absl::Status Append(const std::string& id, const v1::Event& event,
                      std::span<const CheckpointPointer> checkpoints) const;
  absl::StatusOr<std::vector<v1::Event>> EventsAfter(const std::string& id, int64_t after) const;
  // Moves a file into the store, as the result of that name.
  absl::Status KeepResult(const std::string& id, const std::filesystem::path& draft) const;
  // `study` has its end, and `last` is the event that says so.
  absl::Status End(const v1::Study& study, const v1::Event& last) const;

 private:
  StateFolder& state_;
};

}  // namespace ensig
