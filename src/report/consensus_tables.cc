#include <bit>

#include "absl/container/flat_hash_map.h"
#include "ensig/report/tables.h"
#include "ensig/text/table_writer.h"
#include "fmt/core.h"

namespace ensig {

std::string ConsensusTable(const v1::Summary& summary) {
  TableWriter table;
  table.Row("width", "shared", "unique", "features", "contrast", "accuracy", "cv_accuracy");
  for (const v1::ConsensusRow& row : summary.consensus().rows()) {
    for (const v1::ConsensusAccuracy& contrast : row.contrasts()) {
      table.Row(row.width(), row.shared(), row.unique(), row.features(), contrast.contrast(),
                contrast.holdout(), contrast.cross_validated());
    }
  }
  return table.Take();
}

std::string ComparisonsTable(const v1::Summary& summary) {
  TableWriter table;
  table.Row("width", "shared", "unique", "features", "first", "second", "difference", "low", "high",
            "u", "p");
  for (const v1::ConsensusRow& row : summary.consensus().rows()) {
    for (const v1::ConsensusComparison& pair : row.comparisons()) {
      table.Row(row.width(), row.shared(), row.unique(), row.features(), pair.first(),
                pair.second(), pair.difference(), If(pair.has_low(), pair.low()),
                If(pair.has_high(), pair.high()), If(pair.has_u(), pair.u()),
                If(pair.has_p(), pair.p()));
    }
  }
  return table.Take();
}

std::string CallersTable(const v1::Summary& summary) {
  TableWriter table;
  table.Row("set", "regions", "caller", "share");
  for (const v1::RegionCount& set : summary.consensus().sets()) {
    for (int caller = 0; caller < set.caller_shares_size(); ++caller) {
      table.Row(set.name(), set.regions(), summary.study().inputs(caller).name(),
                set.caller_shares(caller));
    }
  }
  return table.Take();
}

void WriteFragments(const FragmentMap& fragments, int callers, OutputFile& file) {
  absl::flat_hash_map<uint64_t, std::string> endings;
  TableWriter table;
  for (const auto& [name, own] : fragments) {
    for (const Fragment& fragment : own) {
      std::string& ending = endings[fragment.callers];
      if (ending.empty()) {
        std::string list;
        std::string flags;
        for (int caller = 0; caller < callers; ++caller) {
          const bool covers = (fragment.callers >> caller & 1) != 0;
          if (covers) list += fmt::format("{}{}", list.empty() ? "" : ",", caller + 1);
          flags += covers ? "\t1" : "\t0";
        }
        ending = fmt::format("{}\t{}{}", std::popcount(fragment.callers), list, flags);
      }
      table.Add(name).Add(fragment.start).Add(fragment.end).AddFormatted(ending).Row();
    }
    file.Write(table.Take());
  }
}

}  // namespace ensig
