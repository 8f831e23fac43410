#pragma once

#include <vector>

#include "ensig/genome/genome.h"
#include "ensig/study/study.h"

// From enhancer callers' files to the windows that they support.
namespace ensig {

// Each interval of each input, with its caller's bit. `genome` may be null.
absl::StatusOr<FragmentMap> ReadCallers(const v1::StudySpec& spec, const Genome* genome,
                                        const Context& context, Notes& notes);

// Resizes the intervals first, unless `width` is 0.
FragmentMap IntersectCallers(const FragmentMap& intervals, int width, const Genome* genome,
                             const Context& context);

// The paper's windows: one about each fragment of at least 50 bases.
FragmentMap WindowsOfFragments(const FragmentMap& fragments, int width, const Genome& genome);

// One window for each run of touching fragments, about its best-supported fragment of at least 50
// bases. `reached` gets the callers of all that each window overlaps.
FragmentMap WindowsOfLoci(const FragmentMap& fragments, int width, const Genome& genome,
                          FragmentMap& reached);

}  // namespace ensig
