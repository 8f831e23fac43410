#include <cmath>
#include <map>

#include "absl/strings/str_join.h"
#include "ensig/report/tables.h"
#include "ensig/text/table_writer.h"

namespace ensig {

std::string EnrichmentTable(const v1::Summary& summary) {
  const v1::Enrichment& enrichment = summary.enrichment();
  TableWriter table;
  table.Row("RANK", "DB", "ID", "ALT_ID", "CONSENSUS", "TP", "TP%", "FP", "FP%", "ENR_RATIO",
            "SCORE_THR", "PVALUE", "LOG_PVALUE", "EVALUE", "LOG_EVALUE", "QVALUE", "LOG_QVALUE");
  int rank = 0;
  for (const v1::MotifEnrichment& row : enrichment.motifs()) {
    table.Row(++rank, summary.study().motifs().name(), row.id(), row.name(), row.consensus(),
              row.true_positives(), 100.0 * row.true_positives() / enrichment.positives(),
              row.false_positives(), 100.0 * row.false_positives() / enrichment.controls(),
              row.ratio(), row.threshold(), std::exp(row.log_p()), row.log_p(),
              std::exp(row.log_e()), row.log_e(), std::exp(row.log_q()), row.log_q());
  }
  return table.Take();
}

std::string SiteWordsTable(const v1::Summary& summary) {
  std::map<int, double> totals;
  for (const v1::WordCount& word : summary.enrichment().site_words()) {
    totals[word.length()] += word.count();
  }
  TableWriter table;
  table.Row("k", "kmer", "count", "frequency");
  for (const v1::WordCount& word : summary.enrichment().site_words()) {
    table.Row(word.length(), word.word(), static_cast<int64_t>(word.count()),
              word.count() / totals[word.length()]);
  }
  return table.Take();
}

std::string FactorsTable(const v1::Summary& summary) {
  TableWriter table;
  table.Row("family", "factors", "motif", "share_of_sites");
  for (const v1::MotifFamily& family : summary.enrichment().families()) {
    const std::string factors = absl::StrJoin(family.factors(), ",");
    if (family.signature_motifs().empty()) table.Row(family.factors(0), factors, "NA", "NA");
    for (const v1::RankedMotif& held : family.signature_motifs()) {
      table.Row(family.factors(0), factors, held.motif(), held.score());
    }
  }
  return table.Take();
}

}  // namespace ensig
