#pragma once

#include "ensig/v1/results.pb.h"

namespace ensig {

// Adds the plain sentences that say what a contrast's result means.
void AddFinding(const v1::StudySpec& spec, v1::ContrastResult& result);

// The same for the results that span contrasts.
void AddStudyFinding(v1::Summary& summary);

}  // namespace ensig
