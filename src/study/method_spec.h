#pragma once

#include "absl/status/status.h"
#include "ensig/v1/spec.pb.h"

namespace ensig {

// The part of ResolveSpec() about features, rankers, learners and runs.
absl::Status ResolveMethods(v1::StudySpec& spec);

}  // namespace ensig
