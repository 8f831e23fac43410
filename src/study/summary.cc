#include "ensig/study/summary.h"

#include "ensig/motifs/enrichment.h"
#include "ensig/study/request_files.h"
#include "src/study/atlas_results.h"
#include "src/study/balance.h"
#include "src/study/consensus_results.h"

namespace ensig {

absl::StatusOr<v1::Summary> Summarize(const Study& study, std::span<const Outcome> outcomes,
                                      const Context& context) {
  v1::Summary summary;
  summary.set_version(ENSIG_VERSION);
  *summary.mutable_study() = WithoutPaths(study.spec);
  summary.mutable_study()->clear_shards();
  CopyNotes(study.notes, *summary.mutable_notes());
  *summary.mutable_cost() = CostOf(study);
  for (const Outcome& outcome : outcomes) *summary.add_contrasts() = outcome.result;
  summary.mutable_skipped()->Add(study.skipped.begin(), study.skipped.end());
  if (study.spec.dry_run() || study.spec.has_shard()) return summary;
  for (v1::Balance& balance : BalancesOf(study, context))
    *summary.add_balances() = std::move(balance);
  if (study.spec.analysis() == v1::ANALYSIS_ATLAS)
    *summary.mutable_atlas() = AtlasResults(study, outcomes);
  if (study.spec.has_consensus()) {
    *summary.mutable_consensus() = ConsensusResults(study, outcomes, context);
  }
  if (!study.motifs.empty()) {
    // Of an atlas, the pooled set.
    const Sample& sample = study.contrasts.back().sample;
    const auto parts = Partition(sample, std::array{0.9, 0.1}, /*down_sample=*/false,
                                 Random(study.spec.seed(), Stream::kEnrichment));
    if (!parts) {
      return BadInput("{} has too few groups to hold some out", study.contrasts.back().name);
    }
    const v1::Model& model = !outcomes.empty() && outcomes.back().model
                                 ? *outcomes.back().model
                                 : v1::Model::default_instance();
    ENSIG_ASSIGN_OR_RETURN(*summary.mutable_enrichment(),
                           Enrich(study.motifs, study.records, sample,
                                  {parts->begin(), parts->end()}, model.features(), context));
  }
  return summary;
}

}  // namespace ensig
