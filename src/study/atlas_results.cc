#include "src/study/atlas_results.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "src/study/atlas.h"

namespace ensig {

v1::AtlasResult AtlasResults(const Study& study, std::span<const Outcome> outcomes) {
  v1::AtlasResult atlas = study.atlas;
  const size_t types = outcomes.size() - (atlas.pooled().empty() ? 0 : 1);
  const v1::FeatureSet& features = study.tables.front().set;
  absl::flat_hash_map<std::string, int> columns;
  for (const v1::Feature& feature : features.features())
    columns.try_emplace(feature.name(), columns.size());

  std::vector<std::vector<size_t>> holders(columns.size());
  std::vector<int> pooled_ranks(columns.size());
  for (size_t type = 0; type < outcomes.size(); ++type) {
    int rank = 0;
    for (const v1::SignatureMotif& motif : outcomes[type].result.signature().motifs()) {
      const int column = columns.at(motif.motif());
      if (type < types) {
        holders[column].push_back(type);
      } else {
        pooled_ranks[column] = ++rank;
      }
    }
  }

  std::vector shared(types, std::vector<int>(types));
  for (int column = 0; column < std::ssize(holders); ++column) {
    for (const size_t a : holders[column]) {
      for (const size_t b : holders[column]) ++shared[a][b];
    }
    if (holders[column].empty() && pooled_ranks[column] == 0) continue;
    v1::MotifFrequency& row = *atlas.add_frequencies();
    row.set_motif(features.features(column).name());
    row.set_cell_types(static_cast<int>(holders[column].size()));
    row.set_frequency(row.cell_types() / static_cast<double>(types));
    row.set_pooled_rank(pooled_ranks[column]);
  }
  std::stable_sort(atlas.mutable_frequencies()->begin(), atlas.mutable_frequencies()->end(),
                   [](const auto& a, const auto& b) { return a.cell_types() > b.cell_types(); });

  for (size_t a = 0; a < types; ++a) {
    atlas.mutable_signatures()->add_names(outcomes[a].result.name());
    for (size_t b = 0; b < types; ++b) {
      atlas.mutable_signatures()->add_values(
          JaccardIndex(shared[a][b], shared[a][a], shared[b][b]));
    }
  }
  return atlas;
}

}  // namespace ensig
