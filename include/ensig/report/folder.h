#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ensig/study/checkpoint.h"

// A study's output folder.
namespace ensig {

// Written last, and lists the others.
inline constexpr std::string_view kSummaryFile = "summary.json";
inline constexpr std::string_view kShardFile = "shard.pb";

// The files that a resolved spec may give. Those of an atlas's models need its contrasts.
std::vector<std::string> PlannedFiles(const v1::StudySpec& spec,
                                      std::span<const Contrast> contrasts = {});

// Writes the results of a study, an outcome a contrast, and returns its summary. A shard has no
// outcomes, and writes its ledger.
absl::StatusOr<v1::Summary> WriteResults(const Study& study, std::span<const Outcome> outcomes,
                                         const Ledger& ledger, const std::filesystem::path& folder,
                                         const Context& context);

}  // namespace ensig
