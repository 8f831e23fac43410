#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "ensig/genome/genome.h"
#include "ensig/genome/interval_set.h"
#include "ensig/runtime/context.h"
#include "ensig/runtime/notes.h"
#include "ensig/runtime/random.h"
#include "ensig/sequence/record.h"

namespace ensig {

// A genomic window for each positive, of the same length, with GC within 0.02, and with repeat
// share within 0.02 if both the genome and the positives are soft-masked. Windows hold no N, and
// overlap neither `avoid`, nor the positives, nor each other. Where a bounded search finds no
// match, the nearest one is taken and noted.
absl::StatusOr<std::vector<Record>> MatchedControls(std::span<const Record> positives,
                                                    const Genome& genome, IntervalSet avoid,
                                                    const Random& random, const Context& context,
                                                    Notes& notes);

// `count` windows drawn uniformly from those that hold no N and do not overlap `avoid`.
absl::StatusOr<std::vector<Record>> UniformWindows(int64_t count, int64_t width,
                                                   const Genome& genome, const IntervalSet& avoid,
                                                   Random random, const Context& context);

}  // namespace ensig
