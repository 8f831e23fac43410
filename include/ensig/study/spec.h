#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "ensig/v1/model.pb.h"
#include "ensig/v1/spec.pb.h"

namespace ensig {

inline constexpr int kFolds = 5;

// Fills in every default and checks every option, without reading a file.
absl::StatusOr<v1::StudySpec> ResolveSpec(v1::StudySpec spec);

// The protocol's own feature set.
std::string DefaultFeatures(v1::Protocol protocol);

struct LoadedFeatures {
  v1::FeatureSet set;
  // From a model: the fingerprints of the records on which its features were chosen, ascending.
  std::vector<uint64_t> chosen_on;
};

absl::StatusOr<LoadedFeatures> LoadFeatures(const v1::Features& features);

// Visits each File in a request, at any depth, until a visit fails.
absl::Status ForEachFile(google::protobuf::Message& request,
                         absl::FunctionRef<absl::Status(v1::File&)> visit);

// Results name their inputs by digest, never by where the service keeps them.
v1::StudySpec WithoutPaths(v1::StudySpec spec);

}  // namespace ensig
