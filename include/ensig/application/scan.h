#pragma once

#include <memory>

#include "ensig/application/job.h"
#include "ensig/v1/models.pb.h"

namespace ensig {

// Answers with ScanResponse. A whole genome streams through in constant memory.
absl::StatusOr<std::unique_ptr<Job>> ScanJob(const v1::ScanRequest& request, int64_t memory_bytes);

}  // namespace ensig
