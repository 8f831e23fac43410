#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "ensig/v1/results.pb.h"

namespace ensig {

// report.html: the finding, the plots and the methods, in one page that needs no network.
absl::StatusOr<std::string> ReportPage(const v1::Summary& summary);

}  // namespace ensig
