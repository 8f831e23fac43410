#pragma once

#include "clients/cli/invocation.h"

namespace ensig {

// Lists where a shard's inputs are, beside its results and as sha256sum does, for `ensig merge`.
// `resolved` is the service's spec, with the digests.
absl::Status NoteShardInputs(const Invocation& invocation, v1::StudySpec resolved);

}  // namespace ensig
