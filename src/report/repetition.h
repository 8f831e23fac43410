#pragma once

#include <string>

#include "ensig/v1/results.pb.h"

namespace ensig {

// What a reader needs to repeat a study.

// In words that can go into a paper.
std::string MethodsParagraph(const v1::Summary& summary);
// For a POSIX shell, with every default spelled out.
std::string CommandLineOf(const v1::StudySpec& spec);

}  // namespace ensig
