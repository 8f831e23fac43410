#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ensig/runtime/context.h"
#include "ensig/runtime/notes.h"
#include "ensig/runtime/random.h"
#include "ensig/sequence/record.h"
#include "ensig/v1/spec.pb.h"

namespace ensig {

// Each known base becomes one of the other three with probability `rate`. Case stays in place.
std::string Mutate(std::string_view bases, double rate, Random& random);

// Uniform among the sequences with the same dinucleotide counts. Case and N stay in place.
std::string ShuffleDinucleotides(std::string_view bases, Random& random);

// One mutated or shuffled control for each positive, redrawn while it equals a positive.
std::vector<Record> SyntheticControls(std::span<const Record> positives,
                                      const v1::Controls& options, const Random& random,
                                      const Context& context);

}  // namespace ensig
