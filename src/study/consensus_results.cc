#include "src/study/consensus_results.h"

#include <algorithm>
#include <numeric>

#include "ensig/numeric/significance.h"
#include "ensig/sampling/groups.h"
#include "ensig/study/spec.h"

namespace ensig {
namespace {

constexpr size_t kKinds = kConsensusKinds.size();
constexpr std::array<std::array<int, 2>, 3> kPairs = {{{1, 0}, {2, 0}, {1, 2}}};

// For each kind of contrast, a group's cross-validated calls: how many were right, and how many in
// all.
using GroupCalls = std::array<std::array<double, 2>, kKinds>;

// Contrasts share records, so one draw of groups serves them all.
void AddIntervals(std::vector<GroupCalls> groups, Random random, v1::ConsensusRow& row) {
  constexpr int kDraws = 1000;
  std::erase(groups, GroupCalls{});
  std::array<std::vector<double>, kPairs.size()> differences;
  for (int draw = 0; draw < kDraws; ++draw) {
    GroupCalls sum{};
    for (size_t i = 0; i < groups.size(); ++i) {
      const GroupCalls& group = groups[random.Below(std::ssize(groups))];
      for (size_t kind = 0; kind < kKinds; ++kind) {
        sum[kind] = {sum[kind][0] + group[kind][0], sum[kind][1] + group[kind][1]};
      }
    }
    const auto accuracy = [&](int kind) { return sum[kind][0] / std::max(1.0, sum[kind][1]); };
    for (size_t pair = 0; pair < kPairs.size(); ++pair) {
      differences[pair].push_back(accuracy(kPairs[pair][0]) - accuracy(kPairs[pair][1]));
    }
  }
  for (int pair = 0; pair < std::ssize(kPairs); ++pair) {
    std::ranges::sort(differences[pair]);
    row.mutable_comparisons(pair)->set_low(differences[pair][kDraws / 40]);
    row.mutable_comparisons(pair)->set_high(differences[pair][kDraws - 1 - kDraws / 40]);
  }
}

v1::ConsensusRow RowOf(const Study& study, std::span<const Outcome> outcomes,
                       const ConsensusCell& cell, int method,
                       std::span<const int32_t> group_of_row) {
  v1::ConsensusRow row;
  row.set_width(cell.width);
  row.set_shared(cell.shared);
  row.set_unique(cell.unique);
  row.set_features(study.methods[method].name);
  std::vector<GroupCalls> groups(group_of_row.size());
  for (size_t kind = 0; kind < kKinds; ++kind) {
    v1::ConsensusAccuracy& accuracy = *row.add_contrasts();
    accuracy.set_contrast(std::string(kConsensusKinds[kind]));
    for (int sampling = 0; sampling < kDownSamplings; ++sampling) {
      const size_t index = cell.first_contrast + sampling * kKinds + kind;
      const Calls& calls = outcomes[index].calls[method];
      accuracy.set_holdout(accuracy.holdout() + calls.accuracies.back() / kDownSamplings);
      accuracy.mutable_folds()->Add(calls.accuracies.begin(), calls.accuracies.end() - 1);
      for (size_t at = 0; at < calls.right.size(); ++at) {
        auto& own = groups[group_of_row[study.contrasts[index].sample.rows[at]]][kind];
        own = {own[0] + (calls.right[at] ? 1 : 0), own[1] + 1};
      }
    }
    accuracy.set_cross_validated(
        std::accumulate(accuracy.folds().begin(), accuracy.folds().end(), 0.0) /
        accuracy.folds_size());
  }
  const bool published = study.spec.protocol() == v1::PROTOCOL_PUBLISHED;
  for (const auto& [first, second] : kPairs) {
    const v1::ConsensusAccuracy& a = row.contrasts(first);
    const v1::ConsensusAccuracy& b = row.contrasts(second);
    v1::ConsensusComparison& comparison = *row.add_comparisons();
    comparison.set_first(a.contrast());
    comparison.set_second(b.contrast());
    comparison.set_difference(a.cross_validated() - b.cross_validated());
    if (!published) continue;
    const MannWhitney test = MannWhitneyTest(std::span(a.folds().data(), a.folds_size()),
                                             std::span(b.folds().data(), b.folds_size()));
    comparison.set_u(test.u);
    comparison.set_p(test.p);
  }
  if (!published) {
    AddIntervals(std::move(groups),
                 Random(study.spec.seed(), Stream::kBootstrap).For(cell.first_contrast), row);
  }
  return row;
}

}  // namespace

v1::ConsensusResult ConsensusResults(const Study& study, std::span<const Outcome> outcomes,
                                     const Context& context) {
  v1::ConsensusResult result;
  for (const auto& [name, set] : study.consensus.sets) {
    v1::RegionCount& count = *result.add_sets();
    count.set_name(name);
    count.set_regions(static_cast<int>(set.rows.size()));
    for (const int64_t supported : set.supported) {
      count.add_caller_shares(static_cast<double>(supported) / std::max(1, count.regions()));
    }
  }
  std::vector<const Record*> members(study.records.size());
  std::ranges::transform(study.records, members.begin(),
                         [](const Record& record) { return &record; });
  Grouping grouping(std::ssize(members));
  JoinRelated(members, study.fingerprints, grouping);
  const std::vector<int32_t> group_of_row = grouping.Numbers();
  // The feature sets' methods come first.
  const int methods = study.spec.features_size();
  std::vector<v1::ConsensusRow> rows(study.consensus.cells.size() * methods);
  context.ForEach(std::ssize(rows), [&](int64_t i) {
    rows[i] = RowOf(study, outcomes, study.consensus.cells[i / methods],
                    static_cast<int>(i % methods), group_of_row);
  });
  result.mutable_rows()->Add(rows.begin(), rows.end());
  return result;
}

}  // namespace ensig
