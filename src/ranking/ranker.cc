#include "ensig/ranking/ranker.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "ensig/features/design.h"
#include "ensig/runtime/registry.h"
#include "src/ranking/rankers.h"

namespace ensig {

absl::StatusOr<Ranker> FindRanker(std::string_view name) {
  static constexpr auto kRankers = std::to_array<Registered<Ranker>>({
      {"forward", RankForward},
      {"gini", RankByGini},
      {"mrmr", RankByMrmr},
      {"fisher", RankByFisherScore},
      {"fisher-exact", RankByFisherTest},
  });
  return FindRegistered<Ranker>(kRankers, "--ranker", name);
}

Ranking RankEachAlone(FloatView features, const Sample& sample, Best best, const Context& context,
                      absl::FunctionRef<double(std::span<float>, std::span<float>)> score) {
  Ranking ranking{.columns = std::vector<int32_t>(features.cols)};
  std::iota(ranking.columns.begin(), ranking.columns.end(), 0);
  std::vector<double> scores(features.cols);
  context.ForRanges(features.cols, kLanes, [&](int64_t begin, int64_t end) {
    const Matrix<float> values(end - begin, sample.size(), Uninitialized());
    GatherColumns(features, sample.rows, std::span(ranking.columns).subspan(begin, end - begin),
                  values);
    for (int64_t column = begin; column < end; ++column) {
      const std::span<float> row = values.Row(column - begin);
      scores[column] = score(row.first(sample.positives), row.subspan(sample.positives));
    }
  });
  std::ranges::stable_sort(ranking.columns, {}, [&](int32_t column) {
    return best == Best::kLowest ? scores[column] : -scores[column];
  });
  for (const int32_t column : ranking.columns) ranking.scores.push_back(scores[column]);
  return ranking;
}

}  // namespace ensig
