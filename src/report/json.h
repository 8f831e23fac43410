#pragma once

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "ensig/v1/results.pb.h"

namespace ensig {

absl::StatusOr<std::string> JsonOf(const v1::Summary& summary, bool indented);

// MultiQC's custom content: a table with a row for each contrast and method. MultiQC puts the rows'
// names into its page as they are, so they are made of `stems`, one a contrast.
std::string MultiQcContent(const v1::Summary& summary, std::span<const std::string> stems);

}  // namespace ensig
