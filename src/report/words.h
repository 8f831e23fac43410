#pragma once

#include <string>

#include "ensig/evaluation/metrics.h"
#include "ensig/v1/results.pb.h"

namespace ensig {

// The phrases that findings, the methods paragraph and file names share.

// "1 motif", "1,200 motifs"
std::string Counted(int count, std::string_view noun);
std::string_view ControlsInWords(const v1::StudySpec& spec);
// With its interval, if it has one.
std::string AurocInWords(const v1::Performance& performance);
// Its features, ranker and learner.
std::string EntryName(const v1::Performance& performance);
// The `ensig` command that runs the analysis.
std::string CommandOf(v1::Analysis analysis);
// Null if there is none.
const v1::Performance* BestBaseline(const v1::ContrastResult& result);
// A name with nothing in it that a shell, a page, a spreadsheet or a file system would act on.
std::string SafeStem(std::string name);

}  // namespace ensig
