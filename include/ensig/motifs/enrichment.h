#pragma once

#include <span>
#include <vector>

#include "ensig/motifs/motif.h"
#include "ensig/runtime/context.h"
#include "ensig/sampling/sample.h"
#include "ensig/sequence/record.h"
#include "ensig/v1/results.pb.h"

namespace ensig {

// Bailey and Grant's Simple Enrichment Analysis. Each motif's threshold is chosen on the members
// that `chooses` marks, and tested on the others. Motifs with E ≤ 0.05 count as enriched: they are
// grouped into families, and their sites are searched for the `signature`'s motifs, if any.
absl::StatusOr<v1::Enrichment> Enrich(std::span<const Motif> motifs,
                                      std::span<const Record> records, const Sample& sample,
                                      const std::vector<bool>& chooses,
                                      const v1::FeatureSet& signature, const Context& context);

}  // namespace ensig
