#pragma once

#include <span>

#include "ensig/study/outcome.h"

namespace ensig {

// Gathers the contrasts' outcomes, and adds the results that span them or need no runs: the
// consensus tables and motif enrichment.
absl::StatusOr<v1::Summary> Summarize(const Study& study, std::span<const Outcome> outcomes,
                                      const Context& context);

}  // namespace ensig
