#pragma once

#include "ensig/study/study.h"

namespace ensig {

// Fills the study's records, fingerprints, contrasts and notes. A record is usable if it has a
// window of `span` bases. Returns the bytes that the genome took meanwhile.
absl::StatusOr<int64_t> GatherCohort(Study& study, int span, const Budget& budget,
                                     const Context& context);

// The same for a consensus study, whose contrasts come from its callers.
absl::StatusOr<int64_t> GatherConsensus(Study& study, int span, const Budget& budget,
                                        const Context& context);

// Adds records to the study, and returns their rows.
std::vector<int32_t> Enrol(Study& study, std::vector<Record> records, const Context& context);

}  // namespace ensig
