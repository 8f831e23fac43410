#pragma once

#include <memory>

#include "ensig/application/job.h"
#include "ensig/v1/models.pb.h"

// What a model has learnt, base by base and word by word.
namespace ensig {

// Answers with ExplainResponse.
absl::StatusOr<std::unique_ptr<Job>> ExplainJob(const v1::ExplainRequest& request,
                                                int64_t memory_bytes);

// Answers with ExportWeightsResponse.
absl::StatusOr<std::unique_ptr<Job>> WeightsJob(const v1::ExportWeightsRequest& request,
                                                int64_t memory_bytes);

}  // namespace ensig
