#pragma once

#include "ensig/v1/results.pb.h"

namespace ensig {

// Adds the plain sentences that say what a contrast's result means.
void AddFinding(const v1::StudySpec& spec, v1::ContrastResult& result);

// Why a study's figures may flatter it.
std::vector<std::string> Caveats(const v1::StudySpec& spec);

// Sentences for the results that span contrasts.
void AddStudyFinding(v1::Summary& summary);

// Those sentences for a terminal, with the consensus table and the leading families.
std::vector<std::string> ClosingLines(const v1::Summary& summary);

}  // namespace ensig
