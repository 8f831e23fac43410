#pragma once

#include <functional>
#include <memory>
#include <string>

#include "ensig/application/job.h"
#include "ensig/study/study.h"
#include "ensig/v1/events.pb.h"

namespace ensig {

// The actor system, behind an interface that is free of CAF. Safe to call from any thread.
class Engine {
 public:
  explicit Engine(const Budget& budget);
  // Every study must have published its End, and every Stream() must have returned.
  ~Engine();

  const Budget& budget() const { return budget_; }

  // Starts a study from a resolved spec, with its results going to `folder`. `publish` gets each
  // event in turn, the End last, and must not block. Calling the result cancels the study.
  std::function<void()> StartStudy(const v1::StudySpec& spec, const std::string& folder,
                                   const std::function<void(v1::Event)>& publish);

  struct Client {
    // May block; false if the client has gone.
    std::function<bool(const google::protobuf::Message&)> write;
    std::function<bool()> gone;
  };

  // Runs a job to its end, only a few tasks ahead of what the client has taken.
  absl::Status Stream(const std::shared_ptr<Job>& job, const Client& client);

 private:
  struct Actors;

  Budget budget_;
  std::unique_ptr<Actors> actors_;
};

}  // namespace ensig
