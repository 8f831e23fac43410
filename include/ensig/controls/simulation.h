#pragma once

#include <vector>

#include "absl/status/status.h"
#include "ensig/runtime/context.h"
#include "ensig/runtime/random.h"
#include "ensig/sequence/record.h"
#include "ensig/v1/spec.pb.h"

namespace ensig {

// Fills in the defaults and checks the values.
absl::Status ResolveSimulation(v1::Simulation& options);

// Random DNA: first the enhancers, in which the motifs are planted without overlap, then as many
// controls.
std::vector<Record> Simulate(const v1::Simulation& options, const Random& random,
                             const Context& context);

}  // namespace ensig
