#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ensig/v1/model.pb.h"
#include "ensig/v1/spec.pb.h"

namespace ensig {

// The protocol's own feature set.
std::string DefaultFeatures(v1::Protocol protocol);

// Whether the set is chosen inside each training part, and so cannot be loaded.
inline bool IsChosenInRuns(const v1::Features& features) {
  return !features.has_file() && (features.name() == "signature" || features.name() == "lee-like");
}

struct LoadedFeatures {
  v1::FeatureSet set;
  // From a model: the fingerprints of the records on which its features were chosen, ascending.
  std::vector<uint64_t> chosen_on;
};

absl::StatusOr<LoadedFeatures> LoadFeatures(const v1::Features& features);

}  // namespace ensig
