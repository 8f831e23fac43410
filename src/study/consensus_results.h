#pragma once

#include <span>

#include "ensig/study/outcome.h"

namespace ensig {

v1::ConsensusResult ConsensusResults(const Study& study, std::span<const Outcome> outcomes,
                                     const Context& context);

}  // namespace ensig
