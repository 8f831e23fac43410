#include "actors/engine.h"

#include "actors/stages.h"
#include "actors/streaming.h"

namespace ensig {

struct Engine::Actors {
  struct Config : caf::actor_system_config {
    Config() { Configure(*this); }
  };

  explicit Actors(int threads) : system(config), dispatcher(SpawnDispatcher(system, threads)) {}

  Config config;
  caf::actor_system system;
  Dispatcher dispatcher;
};

Engine::Engine(const Budget& budget)
    : budget_(budget), actors_(std::make_unique<Actors>(budget.threads)) {}

Engine::~Engine() { Dismiss(actors_->dispatcher); }

std::function<void()> Engine::StartStudy(const v1::StudySpec& spec, const std::string& folder,
                                         const std::function<void(v1::Event)>& publish) {
  const Coordinator coordinator =
      SpawnCoordinator(actors_->system, WorkShare(actors_->dispatcher, budget_.threads), spec,
                       budget_, folder, publish);
  return [coordinator] { Send(coordinator, Cancel{}); };
}

absl::Status Engine::Stream(const std::shared_ptr<Job>& job, const Client& client) {
  return StreamJob(actors_->system, WorkShare(actors_->dispatcher, budget_.threads), job, client);
}

}  // namespace ensig
