#pragma once

#include "ensig/study/outcome.h"

namespace ensig {

// What the cell types' signatures share.
v1::AtlasResult AtlasResults(const Study& study, std::span<const Outcome> outcomes);

}  // namespace ensig
