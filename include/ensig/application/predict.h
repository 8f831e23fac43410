#pragma once

#include <memory>
#include <span>

#include "ensig/application/job.h"
#include "ensig/application/predictor.h"
#include "ensig/v1/models.pb.h"

namespace ensig {

// Answers with PredictResponse, a row for each record of the file.
std::unique_ptr<Job> PredictFileJob(std::shared_ptr<const Predictor> predictor,
                                    const v1::PredictRequest& request, int64_t memory_bytes);

// The same for the sequences of one request.
absl::StatusOr<Responses> PredictSequences(const Predictor& predictor,
                                           const v1::PredictRequest& request,
                                           const Context& context);

}  // namespace ensig
