#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "ensig/text/line_reader.h"
#include "ensig/v1/model.pb.h"

namespace ensig {

// tels346, deep-like, yanez-like, kmers:K, kmers:K-L, or either of those with :stranded.
absl::StatusOr<v1::FeatureSet> NamedFeatures(const std::string& name);

// Whether `text` is meant as such a name, rather than as a path.
bool IsFeatureSetName(const std::string& text);

// IUPAC motifs, one a line, each merged with its reverse complement.
absl::StatusOr<v1::FeatureSet> ReadMotifFeatures(const Source& source);

// gc, cpg, length and repeat, in that order.
v1::FeatureSet BaselineFeatures();

// The one feature that the gapped learner needs: 1 / √K(x, x).
v1::FeatureSet GappedFeatures(const v1::GappedKernel& kernel);

v1::FeatureSet SubsetOf(const v1::FeatureSet& features, std::span<const int32_t> columns);

// Refuses a set that an Encoder could not use, such as one from a damaged model.
absl::Status CheckFeatures(const v1::FeatureSet& features);

}  // namespace ensig
