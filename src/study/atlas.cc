#include "src/study/atlas.h"

#include <algorithm>

#include "ensig/runtime/status.h"
#include "src/study/footprint.h"
#include "src/study/overlaps.h"

namespace ensig {
namespace {

v1::Jaccard SimilarityOf(std::span<const RecordSet> sets, const Overlaps& overlaps) {
  v1::Jaccard jaccard;
  const auto count = [&](size_t a, size_t b) { return static_cast<double>(overlaps.counts[a][b]); };
  for (size_t a = 0; a < sets.size(); ++a) {
    jaccard.add_names(sets[a].name);
    for (size_t b = 0; b < sets.size(); ++b) {
      jaccard.add_values(JaccardIndex((count(a, b) + count(b, a)) / 2, count(a, a), count(b, b)));
    }
  }
  return jaccard;
}

// Every contrast holds the same records, so they are grouped once.
absl::Status AddExclusiveContrasts(Study& study, std::span<const RecordSet> sets,
                                   const Overlaps& overlaps, const Budget& budget) {
  std::vector<int32_t> rows;
  int64_t shared = 0;
  for (size_t set = 0; set < sets.size(); ++set) {
    rows.insert(rows.end(), overlaps.exclusive[set].begin(), overlaps.exclusive[set].end());
    shared += std::ssize(sets[set].positives) - std::ssize(overlaps.exclusive[set]);
  }
  study.notes.Add("not_exclusive",
                  "records left out, which overlap or equal one of another cell type", shared);
  ENSIG_RETURN_IF_ERROR(CheckMemory(kMemberBytes * std::ssize(rows) * std::ssize(sets), budget));
  ENSIG_ASSIGN_OR_RETURN(const Sample all, GroupedSample(study, rows, {}, /*paired=*/false));
  int64_t first = 0;
  for (size_t set = 0; set < sets.size(); ++set) {
    Sample sample{all.rows, all.groups, std::ssize(overlaps.exclusive[set])};
    for (std::vector<int32_t>* values : {&sample.rows, &sample.groups}) {
      std::rotate(values->begin(), values->begin() + first,
                  values->begin() + first + sample.positives);
    }
    first += sample.positives;
    ENSIG_RETURN_IF_ERROR(AddOrSkip(study, {sets[set].name, std::move(sample)}));
  }
  return CheckAnyContrast(study);
}

// Made controls follow the order of their positives, so sorting keeps the pairs.
RecordSet Pooled(std::span<const RecordSet> sets) {
  RecordSet pooled{.name = "pooled"};
  while (std::ranges::count(sets, pooled.name, &RecordSet::name) > 0) pooled.name += '_';
  for (const auto member : {&RecordSet::positives, &RecordSet::controls}) {
    std::vector<int32_t>& rows = pooled.*member;
    for (const RecordSet& set : sets)
      rows.insert(rows.end(), (set.*member).begin(), (set.*member).end());
    std::ranges::sort(rows);
    rows.erase(std::ranges::unique(rows).begin(), rows.end());
  }
  return pooled;
}

}  // namespace

absl::Status PlanAtlas(Study& study, std::span<const RecordSet> sets, const Budget& budget,
                       const Context& context) {
  const Overlaps overlaps = OverlapsOf(study, sets, context);
  ENSIG_RETURN_IF_ERROR(context.Check());
  *study.atlas.mutable_inputs() = SimilarityOf(sets, overlaps);
  if (study.spec.versus() == v1::VERSUS_OTHERS)
    return AddExclusiveContrasts(study, sets, overlaps, budget);
  ENSIG_RETURN_IF_ERROR(AddContrasts(study, sets));
  const RecordSet pooled = Pooled(sets);
  ENSIG_RETURN_IF_ERROR(AddContrasts(study, {&pooled, 1}));
  if (study.contrasts.back().name == pooled.name) study.atlas.set_pooled(pooled.name);
  return absl::OkStatus();
}

}  // namespace ensig
