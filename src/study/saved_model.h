#pragma once

#include "ensig/study/outcome.h"

namespace ensig {

// A refitted model with all that applying it needs: its features and window, a calibration, the
// scores of held-out controls, and the effects of random substitutions.
absl::StatusOr<v1::Model> ModelOf(const Study& study, std::span<const HeldOutScores> runs,
                                  const UnitResult& refit, const Context& context);

}  // namespace ensig
