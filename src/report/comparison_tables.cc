#include "ensig/report/tables.h"
#include "ensig/text/table_writer.h"

namespace ensig {
namespace {

TableWriter& AddEntry(const v1::Performance& entry, TableWriter& table) {
  return table.Add(entry.features())
      .Add(entry.ranker().empty() ? "NA" : entry.ranker())
      .Add(entry.learner());
}

// A row for each point that `points_of` gives for a contrast's method, numbered from 1.
template <typename PointsOf>
std::string PointsTable(const v1::Summary& summary, std::string_view numbered, PointsOf points_of) {
  TableWriter table;
  table.Add("contrast")
      .Add("features")
      .Add("ranker")
      .Add("learner")
      .Add(numbered)
      .AddAll(kMetricNames)
      .Row();
  for (int index = 0; index < summary.contrasts_size(); ++index) {
    const v1::ContrastResult& contrast = summary.contrasts(index);
    for (int method = 0; method < contrast.performances_size(); ++method) {
      int number = 0;
      for (const Metrics& point : points_of(index, method)) {
        AddEntry(contrast.performances(method), table.Add(contrast.name()))
            .Add(++number)
            .AddAll(point)
            .Row();
      }
    }
  }
  return table.Take();
}

}  // namespace

std::string PairsTable(const v1::Summary& summary) {
  TableWriter table;
  table.Row("contrast", "first_features", "first_ranker", "first_learner", "second_features",
            "second_ranker", "second_learner", "metric", "difference", "a");
  for (const v1::ContrastResult& contrast : summary.contrasts()) {
    for (const v1::Comparison& pair : contrast.comparisons()) {
      const v1::Performance& first = contrast.performances(pair.first());
      const v1::Performance& second = contrast.performances(pair.second());
      for (size_t metric = 0; metric < kMetricNames.size(); ++metric) {
        AddEntry(second, AddEntry(first, table.Add(contrast.name())))
            .Row(kMetricNames[metric],
                 FromMessage(first.mean())[metric] - FromMessage(second.mean())[metric],
                 FromMessage(pair.a())[metric]);
      }
    }
  }
  return table.Take();
}

std::string RunsTable(const v1::Summary& summary, std::span<const Outcome> outcomes) {
  return PointsTable(summary, "run", [&](int contrast, int method) {
    const auto& runs = outcomes[contrast].runs;
    return method < std::ssize(runs) ? runs[method] : std::vector<Metrics>();
  });
}

std::string RankersTable(const v1::Summary& summary) {
  return PointsTable(summary, "size", [&](int contrast, int method) {
    std::vector<Metrics> curve;
    std::ranges::transform(summary.contrasts(contrast).performances(method).curve(),
                           std::back_inserter(curve), FromMessage);
    return curve;
  });
}

std::string GridTable(const v1::Summary& summary) {
  TableWriter table;
  table.Row("contrast", "features", "ranker", "learner", "setting", "gm", "ppv", "wins");
  for (const v1::ContrastResult& contrast : summary.contrasts()) {
    for (const v1::Performance& entry : contrast.performances()) {
      for (const v1::GridPoint& point : entry.grid()) {
        AddEntry(entry, table.Add(contrast.name()))
            .Row(point.setting(), point.mean().gm(), point.mean().ppv(), point.wins());
      }
    }
  }
  return table.Take();
}

}  // namespace ensig
