#pragma once

#include "ensig/study/outcome.h"

namespace ensig {

// A refitted model with all that applying it needs: its features and window, a calibration, the
// scores of held-out controls, and the effects of random substitutions.
absl::StatusOr<v1::Model> ModelOf(const Study& study, const MethodResults& results,
                                  const UnitResult& refit, const Context& context);

// Rounded up between two middle values.
int64_t Median(std::vector<int64_t> values);

}  // namespace ensig
