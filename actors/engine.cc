#include "actors/engine.h"

#include <semaphore>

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
    : budget_(budget),
      memory_(budget.memory_bytes),
      actors_(std::make_unique<Actors>(budget.threads)) {}

Engine::~Engine() { Dismiss(actors_->dispatcher); }

std::function<void()> Engine::StartStudy(const StudyOrder& order) {
  const Coordinator coordinator = SpawnCoordinator(
      actors_->system, WorkShare(actors_->dispatcher, budget_.threads), memory_, budget_, order);
  return [coordinator] { Send(coordinator, Cancel{}); };
}

absl::Status Engine::Stream(const std::shared_ptr<Job>& job, const Client& client,
                            int64_t memory_bytes) {
  std::binary_semaphore granted(memory_bytes > 0 ? 0 : 1);
  std::optional<MemoryPool::Lease> lease;
  if (memory_bytes > 0) lease.emplace(memory_).Await(memory_bytes, [&] { granted.release(); });
  while (!granted.try_acquire_for(std::chrono::milliseconds(100))) {
    if (client.gone()) return absl::CancelledError("the client has gone");
  }
  return StreamJob(actors_->system, WorkShare(actors_->dispatcher, budget_.threads), job, client);
}

}  // namespace ensig
