#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>

#include "actors/engine.h"
#include "services/locator.h"
#include "services/study_store.h"

namespace ensig {

// Starts studies on the engine, and writes down what they do. An event reaches its watchers only
// once it is stored, together with the work that it reports. Safe to call from any thread.
class StudyRunner {
 public:
  StudyRunner(Engine& engine, StateFolder& state, const StudyStore& store, const Locator& locator,
              const ServerLimits& limits)
      : engine_(engine), state_(state), store_(store), locator_(locator), limits_(limits) {}
  ~StudyRunner() { Suspend(); }

  // Takes up every study that an earlier server left unfinished.
  absl::Status ResumeAll();
  // Stops all studies where they are, to be resumed, and refuses new ones.
  void Suspend();
  int64_t running() const;

  // A repeated request returns its study, and resumes it if it is suspended.
  absl::StatusOr<v1::Study> Create(const std::string& owner, v1::StudySpec spec,
                                   const std::string& request_id);
  absl::StatusOr<v1::Study> Get(const std::string& owner, const std::string& id) const;
  // Passes on each event after number `after` until the end. `gone` is asked between events.
  absl::Status Watch(const std::string& owner, const std::string& id, int64_t after,
                     absl::FunctionRef<bool(v1::Event&)> take,
                     absl::FunctionRef<bool()> gone) const;
  // Returns once the study's work has stopped.
  absl::Status Cancel(const std::string& owner, const std::string& id);
  absl::Status Delete(const std::string& owner, const std::string& id);

 private:
  struct Run {
    std::string owner;
    v1::Study study;
    std::function<void()> cancel;
    std::vector<CheckpointPointer> unsaved;  // They go with the next event.
    // The rest is guarded by the runner's mutex.
    int64_t events = 0;
    bool cancelled = false;
    bool stopped = false;
    // An end that the disk would not take. The study then stays here.
    std::optional<v1::Event> unsaved_end;
    std::condition_variable changed;
  };

  absl::Status CheckQueue(const std::string& owner) const;
  // With the mutex held. A spec that is an error ends the study.
  absl::Status Start(const std::string& owner, const v1::Study& study,
                     const absl::StatusOr<v1::StudySpec>& located);
  absl::Status Publish(Run& run, std::optional<v1::Event> event, CheckpointPointer checkpoint);
  void End(Run& run, v1::Event event);
  std::shared_ptr<Run> Find(const std::string& id) const;

  Engine& engine_;
  StateFolder& state_;
  const StudyStore& store_;
  const Locator& locator_;
  ServerLimits limits_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Run>> runs_;
  bool suspended_ = false;
};

}  // namespace ensig
