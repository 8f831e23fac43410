#include "ensig/report/tables.h"

#include "ensig/study/outcome.h"
#include "ensig/text/table_writer.h"

namespace ensig {
namespace {

// Sensitivity and specificity come after these.
constexpr size_t kLeadingMetrics = 6;

}  // namespace

std::string MetricsTable(const v1::Summary& summary) {
  TableWriter table;
  table.Add("contrast").Add("features").Add("learner").Add("size");
  table.AddAll(std::span(kMetricNames).first(kLeadingMetrics));
  for (const std::string_view metric : std::span(kMetricNames).first(kLeadingMetrics)) {
    for (const char* suffix : {"_sd", "_low", "_high"}) table.Add(std::string(metric) + suffix);
  }
  table.AddAll(std::span(kMetricNames).subspan(kLeadingMetrics)).Row("ranker", "runs", "tested_on");
  for (const v1::ContrastResult& contrast : summary.contrasts()) {
    for (const v1::Performance& row : contrast.performances()) {
      const Metrics mean = FromMessage(row.mean());
      table.Add(contrast.name()).Add(row.features()).Add(row.learner()).Add(row.size());
      table.AddAll(std::span(mean).first(kLeadingMetrics));
      for (size_t metric = 0; metric < kLeadingMetrics; ++metric) {
        const auto add = [&](bool known, const v1::Metrics& values) {
          table.Add(If(known, FromMessage(values)[metric]));
        };
        add(row.has_sd(), row.sd());
        add(row.has_low(), row.low());
        add(row.has_high(), row.high());
      }
      table.AddAll(std::span(mean).subspan(kLeadingMetrics));
      table.Row(row.ranker().empty() ? "NA" : row.ranker(), row.runs(),
                row.independent() ? "independent" : "held_out");
    }
  }
  return table.Take();
}

std::string RankingTable(const v1::Summary& summary) {
  TableWriter table;
  table.Row("contrast", "rank", "motif", "score");
  for (const v1::ContrastResult& contrast : summary.contrasts()) {
    int rank = 0;
    for (const v1::RankedMotif& row : contrast.signature().ranking()) {
      table.Row(contrast.name(), ++rank, row.motif(), row.score());
    }
  }
  return table.Take();
}

std::string ImportanceTable(const v1::Summary& summary) {
  TableWriter table;
  table.Row("contrast", "motif", "importance");
  for (const v1::ContrastResult& contrast : summary.contrasts()) {
    for (const v1::RankedMotif& row : contrast.importance()) {
      table.Row(contrast.name(), row.motif(), row.score());
    }
  }
  return table.Take();
}

std::string CurveTable(const v1::Summary& summary) {
  TableWriter table;
  table.Add("contrast").Add("size").AddAll(std::span(kMetricNames).first(kLeadingMetrics)).Row();
  for (const v1::ContrastResult& contrast : summary.contrasts()) {
    int size = 0;
    for (const v1::Metrics& point : contrast.signature().curve()) {
      const Metrics metrics = FromMessage(point);
      table.Add(contrast.name())
          .Add(++size)
          .AddAll(std::span(metrics).first(kLeadingMetrics))
          .Row();
    }
  }
  return table.Take();
}

std::string SignatureTable(const v1::Summary& summary) {
  TableWriter table;
  table.Row("contrast", "motif", "log2_enrichment", "auroc", "stability", "weight");
  for (const v1::ContrastResult& contrast : summary.contrasts()) {
    for (const v1::SignatureMotif& row : contrast.signature().motifs()) {
      table.Row(contrast.name(), row.motif(), row.log2_enrichment(), row.auroc(), row.stability(),
                row.weight());
    }
  }
  return table.Take();
}

}  // namespace ensig
