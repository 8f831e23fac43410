#pragma once

#include <memory>

#include "actors/engine.h"
#include "actors/workers.h"

namespace ensig {

// Engine::Stream, on these workers.
absl::Status StreamJob(caf::actor_system& system, const WorkShare& workers,
                       const std::shared_ptr<Job>& job, const Engine::Client& client);

}  // namespace ensig
