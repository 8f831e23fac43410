#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "ensig/v1/spec.pb.h"

namespace ensig {

// Visits each File in a request, at any depth, until a visit fails.
absl::Status ForEachFile(google::protobuf::Message& request,
                         absl::FunctionRef<absl::Status(v1::File&)> visit);

// Results name their inputs by digest, never by where the service keeps them.
v1::StudySpec WithoutPaths(v1::StudySpec spec);

}  // namespace ensig
