#pragma once

#include <string>

#include "ensig/study/outcome.h"
#include "ensig/text/output_file.h"
#include "ensig/v1/results.pb.h"

// The result tables, as text.
namespace ensig {

std::string MetricsTable(const v1::Summary& summary);
std::string RankingTable(const v1::Summary& summary);
std::string CurveTable(const v1::Summary& summary);
std::string SignatureTable(const v1::Summary& summary);

std::string ImportanceTable(const v1::Summary& summary);

std::string AtlasTable(const v1::Summary& summary);
std::string FrequencyTable(const v1::Summary& summary);
std::string SignatureJaccardTable(const v1::Summary& summary);
std::string InputJaccardTable(const v1::Summary& summary);
std::string SkippedTable(const v1::Summary& summary);

std::string PairsTable(const v1::Summary& summary);
std::string RunsTable(const v1::Summary& summary, std::span<const Outcome> outcomes);
std::string RankersTable(const v1::Summary& summary);
std::string GridTable(const v1::Summary& summary);

std::string ConsensusTable(const v1::Summary& summary);
std::string ComparisonsTable(const v1::Summary& summary);
std::string CallersTable(const v1::Summary& summary);
// The rows and columns of `bedtools multiinter`.
void WriteFragments(const FragmentMap& fragments, int callers, OutputFile& file);

std::string EnrichmentTable(const v1::Summary& summary);
std::string SiteWordsTable(const v1::Summary& summary);
std::string FactorsTable(const v1::Summary& summary);

}  // namespace ensig
