#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "ensig/v1/spec.pb.h"

namespace ensig {

// Visits each File in a request, at any depth, until a visit fails.
absl::Status ForEachFile(google::protobuf::Message& request,
                         absl::FunctionRef<absl::Status(v1::File&)> visit);

// Whether two resolved specs give the same results, whatever their files are called and however
// their work is shared out.
bool IsSameStudy(const v1::StudySpec& a, const v1::StudySpec& b);

// A rough estimate, from the files' sizes alone, of the memory that reading them takes.
int64_t GenomeReadingBytes(const v1::File& genome);
int64_t ReadingBytes(v1::StudySpec spec);

// Results name their inputs by digest, never by where the service keeps them.
v1::StudySpec WithoutPaths(v1::StudySpec spec);

}  // namespace ensig
