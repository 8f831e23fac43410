#pragma once

#include <memory>

#include "ensig/application/job.h"
#include "ensig/v1/models.pb.h"

namespace ensig {

// Answers with EncodeResponse.
absl::StatusOr<std::unique_ptr<Job>> EncodeJob(const v1::EncodeRequest& request,
                                               int64_t memory_bytes);

}  // namespace ensig
