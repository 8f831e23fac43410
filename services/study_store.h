#pragma once

#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "actors/engine.h"
#include "ensig/v1/studies.pb.h"

namespace ensig {

// One study's state and its log of events. Safe to call from any thread.
class StudyLog {
 public:
  StudyLog(v1::Study study, std::filesystem::path folder);

  v1::Study Snapshot() const;
  std::filesystem::path results() const { return folder_ / "results"; }

  void Start(Engine& engine, const v1::StudySpec& located);
  // Returns once the study has ended.
  void Cancel();
  void Remove();

  // The events after number `after`, waiting a moment if there are none yet.
  std::vector<v1::Event> EventsAfter(int64_t after, bool& ended) const;

  // Of a study that an earlier server finished.
  static absl::StatusOr<std::shared_ptr<StudyLog>> Load(const std::filesystem::path& folder);

 private:
  void Publish(v1::Event event);

  const std::filesystem::path folder_;
  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  v1::StudyRecord record_;
  std::function<void()> cancel_;
};

// The service's studies. Those that have ended outlast a restart. Safe to call from any thread.
class StudyStore {
 public:
  StudyStore(std::filesystem::path folder, Engine& engine);

  // `spec` has its files located.
  absl::StatusOr<std::shared_ptr<StudyLog>> Create(const v1::StudySpec& spec,
                                                   const std::string& request_id);
  absl::StatusOr<std::shared_ptr<StudyLog>> Find(const std::string& id) const;
  absl::StatusOr<std::filesystem::path> FindResult(const std::string& id,
                                                   const std::string& name) const;
  // Ids sort by age.
  std::vector<v1::Study> List(const std::string& after, int count) const;
  absl::Status Delete(const std::string& id);

  // Cancels every study, and refuses new ones.
  void Close();

 private:
  std::filesystem::path folder_;
  Engine& engine_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<StudyLog>> studies_;
  std::map<std::string, std::string> id_of_request_;
  bool closed_ = false;
};

}  // namespace ensig
