#pragma once

#include <memory>

#include "ensig/application/job.h"
#include "ensig/v1/models.pb.h"

namespace ensig {

// Answers with ScoreVariantsResponse: a row for each allele and model, in order.
absl::StatusOr<std::unique_ptr<Job>> VariantsJob(const v1::ScoreVariantsRequest& request,
                                                 int64_t memory_bytes);

}  // namespace ensig
