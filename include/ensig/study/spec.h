#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "ensig/v1/spec.pb.h"

namespace ensig {

inline constexpr int kFolds = 5;

// Fills in every default and checks every option, without reading a file.
absl::StatusOr<v1::StudySpec> ResolveSpec(v1::StudySpec spec);

// What an input is called unless it is given a name.
std::string DefaultName(const v1::File& file);

// Whether the sets of an atlas are the columns or the labels of its one input.
inline bool SplitsTable(const v1::StudySpec& spec) {
  return spec.analysis() == v1::ANALYSIS_ATLAS && spec.inputs_size() == 1;
}

inline bool IsPublished(const v1::StudySpec& spec) {
  return spec.protocol() == v1::PROTOCOL_PUBLISHED;
}

// Whether ensig makes a control for each positive.
inline bool MakesControls(const v1::StudySpec& spec) {
  const v1::ControlSource source = spec.controls().source();
  return source == v1::CONTROL_SOURCE_GENOME || source == v1::CONTROL_SOURCE_MUTATE ||
         source == v1::CONTROL_SOURCE_SHUFFLE;
}

inline bool HasSyntheticControls(const v1::StudySpec& spec) {
  return MakesControls(spec) && spec.controls().source() != v1::CONTROL_SOURCE_GENOME;
}

// Whether each contrast gets a signature.
inline bool FindsSignatures(const v1::StudySpec& spec) {
  return spec.analysis() == v1::ANALYSIS_SIGNATURE || spec.analysis() == v1::ANALYSIS_ATLAS;
}

}  // namespace ensig
