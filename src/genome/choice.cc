#include <algorithm>
#include <functional>
#include <numeric>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "ensig/genome/selection.h"
#include "ensig/runtime/limits.h"
#include "ensig/text/table_reader.h"

namespace ensig {
namespace {

// A bare number is a label where the column holds a few values and it is one of them.
std::optional<Threshold> ThresholdOf(std::string_view text, const std::set<std::string>& labels) {
  constexpr size_t kFewLabels = 10;
  if (const std::optional<double> value = ParseNumber(Trimmed(text))) {
    const auto equal = [&](const std::string& label) { return ParseNumber(label) == value; };
    const bool is_label = labels.size() <= kFewLabels && std::ranges::any_of(labels, equal);
    const bool all_numbers = std::ranges::all_of(
        labels, [](const auto& label) { return ParseNumber(label).has_value(); });
    if (is_label || !all_numbers) return std::nullopt;
  }
  return ParseThreshold(text);
}

absl::StatusOr<std::vector<Entry>> KeepPositives(std::vector<Entry>& entries,
                                                 const v1::Selection& selection,
                                                 const std::string& file, Notes& notes) {
  notes.Add("no_label", fmt::format("rows of {} dropped for a missing label", file),
            static_cast<int64_t>(
                std::erase_if(entries, [](const Entry& entry) { return IsMissing(entry.label); })));
  constexpr size_t kListed = 30;
  std::set<std::string> labels;
  for (const Entry& entry : entries) {
    if (labels.size() < kListed) labels.insert(entry.label);
  }
  const auto& wanted = selection.positive();
  const auto threshold = wanted.size() == 1 ? ThresholdOf(wanted[0], labels) : std::nullopt;
  std::vector<Entry> positives;
  std::vector<Entry> others;
  for (Entry& entry : entries) {
    const std::optional<double> number = ParseNumber(entry.label);
    if (threshold && !number) {
      return BadInput("{}, line {}: --positive is a threshold, but the label {} is not a number",
                      file, entry.line, Quoted(entry.label));
    }
    const auto names = [&](const std::string& label) {
      return label == entry.label || (number && number == ParseNumber(label));
    };
    const bool positive =
        threshold && number ? threshold->Passes(*number) : std::ranges::any_of(wanted, names);
    (positive ? positives : others).push_back(std::move(entry));
  }
  if (positives.empty()) {
    const auto quote = [](std::string* out, const std::string& label) { *out += Quoted(label); };
    return BadInput("no row of {} matches --positive {}; its labels include {}", file,
                    absl::StrJoin(wanted, " ", quote), absl::StrJoin(labels, ", ", quote));
  }
  const std::string rule = threshold
                               ? fmt::format("{}{} {}", threshold->above ? '>' : '<',
                                             threshold->inclusive ? "=" : "", threshold->value)
                               : absl::StrJoin(wanted, " or ");
  notes.Add("positive", fmt::format("rows of {} whose label is {}", file, rule),
            std::ssize(positives));
  entries = std::move(positives);
  return others;
}

absl::Status KeepStrongest(std::vector<Entry>& entries, int64_t count, const std::string& file,
                           Notes& notes) {
  for (const Entry& entry : entries) {
    if (!entry.signal) {
      return BadInput("{}, line {}: --top needs a signal or score column with a number in each row",
                      file, entry.line);
    }
  }
  if (count >= std::ssize(entries)) return absl::OkStatus();
  if (std::ranges::adjacent_find(entries, std::not_equal_to(), &Entry::signal) == entries.end()) {
    return BadInput("--top cannot rank {}: all its rows have the same signal", file);
  }
  // Position breaks ties, so that the order of the rows does not matter.
  std::ranges::nth_element(entries, entries.begin() + count, [](const Entry& a, const Entry& b) {
    return std::tie(b.signal, a.record.interval, a.line) <
           std::tie(a.signal, b.record.interval, b.line);
  });
  notes.Add("not_top", fmt::format("rows of {} left out by --top", file),
            std::ssize(entries) - count);
  entries.resize(count);
  std::ranges::sort(entries, {}, &Entry::line);
  return absl::OkStatus();
}

}  // namespace

bool IsMissing(std::string_view label) {
  const std::string lower = absl::AsciiStrToLower(std::string(label));
  return lower.empty() || lower == "." || lower == "na" || lower == "nan" || lower == "#n/a";
}

std::optional<Threshold> ParseThreshold(std::string_view text) {
  const size_t sign = std::min(text.size(), text.find_first_not_of("<>="));
  const std::optional<double> value = ParseNumber(Trimmed(text.substr(sign)));
  if (!value || text[0] == '=') return std::nullopt;
  return Threshold{.value = *value, .above = text[0] != '<', .inclusive = sign != 1};
}

absl::Status CheckSelection(const v1::Selection& selection, bool splits_table) {
  if (selection.has_width()) {
    ENSIG_RETURN_IF_ERROR(CheckRange("--width", selection.width(), 1, kMaxRecordBases));
  }
  if (selection.center() == v1::CENTER_SUMMIT && !selection.has_width()) {
    return BadInput("--center summit needs --width");
  }
  if (selection.has_top() && selection.top() < 1) {
    return BadInput("--top must be at least 1, not {}", selection.top());
  }
  if (!splits_table && selection.label_column().empty() != selection.positive().empty()) {
    return BadInput("--label-column and --positive go together");
  }
  return absl::OkStatus();
}

int64_t BytesOf(const Entry& entry) {
  const Record& record = entry.record;
  const bool awaits_bases = record.bases.empty() && record.interval;
  return std::ssize(record.id) +
         (awaits_bases ? record.interval->length() : std::ssize(record.bases));
}

absl::StatusOr<std::vector<Entry>> ReadEntries(EntryReader& reader, int64_t count, int64_t bytes,
                                               const Context& context) {
  std::vector<Entry> entries;
  while (std::ssize(entries) < count && bytes > 0) {
    ENSIG_RETURN_IF_ERROR(context.Check());
    ENSIG_ASSIGN_OR_RETURN(std::optional<Entry> entry, reader.Next());
    if (!entry) break;
    bytes -= BytesOf(entries.emplace_back(*std::move(entry)));
  }
  return entries;
}

absl::StatusOr<std::vector<Entry>> ChooseEntries(std::vector<Entry>& entries,
                                                 const v1::Selection& selection,
                                                 const std::string& file, Notes& notes) {
  std::vector<Entry> others;
  if (!selection.positive().empty()) {
    ENSIG_ASSIGN_OR_RETURN(others, KeepPositives(entries, selection, file, notes));
  }
  if (selection.has_top()) {
    ENSIG_RETURN_IF_ERROR(KeepStrongest(entries, selection.top(), file, notes));
  }
  return others;
}

}  // namespace ensig
