#include "src/report/words.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "fmt/format.h"

namespace ensig {

std::string Counted(int count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::string_view ControlsInWords(const v1::StudySpec& spec) {
  if (spec.versus() == v1::VERSUS_OTHERS) return "exclusive enhancers of other cell types";
  switch (spec.controls().source()) {
    case v1::CONTROL_SOURCE_GENOME:
      return "genomic windows matched in length and GC";
    case v1::CONTROL_SOURCE_MUTATE:
      return "mutated copies";
    case v1::CONTROL_SOURCE_SHUFFLE:
      return "shuffled copies";
    case v1::CONTROL_SOURCE_LABELS:
      return "rows with other labels";
    default:
      return "controls";
  }
}

std::string AurocInWords(const v1::Performance& performance) {
  std::string text = fmt::format("AUROC {:.3f}", performance.mean().auroc());
  if (performance.has_low()) {
    text += fmt::format(" (95% interval {:.3f} to {:.3f})", performance.low().auroc(),
                        performance.high().auroc());
  }
  return text;
}

std::string EntryName(const v1::Performance& performance) {
  return fmt::format("{}{}{} with {}", performance.features(),
                     performance.ranker().empty() ? "" : " by ", performance.ranker(),
                     performance.learner());
}

std::string CommandOf(v1::Analysis analysis) {
  return absl::AsciiStrToLower(v1::Analysis_Name(analysis).substr(std::size("ANALYSIS")));
}

const v1::Performance* BestBaseline(const v1::ContrastResult& result) {
  const v1::Performance* best = nullptr;
  for (const v1::Performance& row : result.performances()) {
    if (!row.baseline() || row.independent() != result.performances(0).independent()) continue;
    if (best == nullptr || row.mean().auroc() > best->mean().auroc()) best = &row;
  }
  return best;
}

std::string SafeStem(std::string name) {
  const auto is_letter = [](char c) { return absl::ascii_isalnum(c) || !absl::ascii_isascii(c); };
  std::ranges::replace_if(
      name, [&](char c) { return !is_letter(c) && c != '-' && c != '.' && c != '+'; }, '_');
  name.erase(name.begin(), std::ranges::find_if(name, is_letter));
  name.erase(name.find_last_not_of("_.") + 1);
  return name.empty() ? "set" : name;
}

}  // namespace ensig
