#include "absl/container/flat_hash_set.h"
#include "ensig/report/tables.h"
#include "ensig/text/table_writer.h"

namespace ensig {
namespace {

std::string JaccardTable(const v1::Jaccard& jaccard) {
  TableWriter table;
  table.Add("contrast").AddAll(jaccard.names()).Row();
  const size_t size = jaccard.names_size();
  for (int row = 0; row < jaccard.names_size(); ++row) {
    table.Add(jaccard.names(row))
        .AddAll(std::span(jaccard.values().data() + row * size, size))
        .Row();
  }
  return table.Take();
}

}  // namespace

std::string AtlasTable(const v1::Summary& summary) {
  const auto& names = summary.atlas().signatures().names();
  std::vector<absl::flat_hash_set<std::string>> signatures(names.size());
  for (int type = 0; type < names.size(); ++type) {
    for (const v1::SignatureMotif& motif : summary.contrasts(type).signature().motifs())
      signatures[type].insert(motif.motif());
  }
  TableWriter table;
  table.Add("motif").AddAll(names).Row();
  for (const v1::MotifFrequency& row : summary.atlas().frequencies()) {
    table.Add(row.motif());
    for (const auto& signature : signatures) table.Add(signature.count(row.motif()));
    table.Row();
  }
  return table.Take();
}

std::string FrequencyTable(const v1::Summary& summary) {
  TableWriter table;
  table.Row("motif", "cell_types", "frequency", "pooled_rank");
  for (const v1::MotifFrequency& row : summary.atlas().frequencies()) {
    table.Row(row.motif(), row.cell_types(), row.frequency(),
              If(row.pooled_rank() > 0, row.pooled_rank()));
  }
  return table.Take();
}

std::string SignatureJaccardTable(const v1::Summary& summary) {
  return JaccardTable(summary.atlas().signatures());
}

std::string InputJaccardTable(const v1::Summary& summary) {
  return JaccardTable(summary.atlas().inputs());
}

std::string SkippedTable(const v1::Summary& summary) {
  TableWriter table;
  table.Row("contrast", "reason");
  for (const v1::SkippedContrast& row : summary.skipped()) table.Row(row.name(), row.reason());
  return table.Take();
}

}  // namespace ensig
