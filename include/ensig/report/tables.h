#pragma once

#include <string>

#include "ensig/v1/results.pb.h"

// The result tables, as text.
namespace ensig {

std::string MetricsTable(const v1::Summary& summary);
std::string RankingTable(const v1::Summary& summary);
std::string CurveTable(const v1::Summary& summary);
std::string SignatureTable(const v1::Summary& summary);

}  // namespace ensig
