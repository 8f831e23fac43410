#include "src/study/activities.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/match.h"
#include "ensig/runtime/limits.h"
#include "ensig/text/table_reader.h"
#include "src/study/footprint.h"

namespace ensig {
namespace {

std::optional<double> ParseActivity(std::string_view cell) {
  const absl::string_view text(cell.data(), cell.size());
  if (absl::EqualsIgnoreCase(text, "true")) return 1;
  if (absl::EqualsIgnoreCase(text, "false")) return 0;
  return ParseNumber(cell);
}

// What has been seen in one column.
struct Column {
  InputSet set;
  bool has_number = false;
  absl::Status text;  // The refusal for its first cell that is not a number.
  int64_t missing = 0;
};

absl::StatusOr<std::vector<InputSet>> Checked(std::vector<InputSet> sets, const std::string& file) {
  if (sets.size() < 2) {
    return BadInput(
        "an atlas needs at least two cell types, and {} gives {}: pass a file for each, a table "
        "with a named column of activities for each, or --label-column",
        file, sets.size());
  }
  ENSIG_RETURN_IF_ERROR(CheckRange("the number of cell types", std::ssize(sets), 2, kMaxContrasts));
  std::set<std::string> names;
  for (const InputSet& set : sets) {
    ENSIG_RETURN_IF_ERROR(
        CheckRange("the length of a contrast's name", set.name.size(), 1U, kMaxContrastNameBytes));
    if (!names.insert(set.name).second)
      return BadInput("{} has two columns named {}", file, Quoted(set.name));
  }
  return sets;
}

}  // namespace

absl::StatusOr<std::vector<InputSet>> SetsByActivity(EntryReader& reader, const std::string& file,
                                                     const v1::Selection& selection,
                                                     const Budget& budget, const Context& context,
                                                     Notes& notes) {
  const bool is_binary = selection.positive().empty();
  const std::optional<Threshold> active =
      is_binary ? Threshold{1} : ParseThreshold(selection.positive(0));
  if (!active || selection.positive_size() > 1) {
    return BadInput("for a table of activities, --positive takes one threshold, such as '>=1'");
  }
  std::vector<Column> columns;
  for (const std::string& name : reader.FurtherColumns())
    columns.push_back({{name, {file, reader.has_bases()}}});
  int64_t records = 0;
  int64_t bytes = 0;
  while (!columns.empty()) {
    ENSIG_RETURN_IF_ERROR(context.Check());
    ENSIG_ASSIGN_OR_RETURN(std::optional<Entry> entry, reader.Next());
    if (!entry) break;
    for (size_t at = 0; at < columns.size(); ++at) {
      Column& column = columns[at];
      const std::string_view cell = reader.FurtherCell(at);
      entry->signal = ParseActivity(cell);
      if (entry->signal) {
        column.has_number = true;
      } else if (IsMissing(cell)) {
        ++column.missing;
      } else if (column.text.ok()) {
        column.text = BadInput("{}, line {}: the activity {} of {} is not a number", file,
                               entry->line, Quoted(cell), Quoted(column.set.name));
      }
      if (is_binary && entry->signal.value_or(0) != 0 && entry->signal != 1) {
        return BadInput(
            "{}, line {}: {} has the activity {}, not 0 or 1; say what counts as active, for "
            "example with --positive '>=1'",
            file, entry->line, Quoted(column.set.name), Quoted(cell));
      }
      if (!entry->signal || !active->Passes(*entry->signal)) continue;
      column.set.positives.entries.push_back(*entry);
      bytes += std::ssize(entry->record.bases) + int64_t{sizeof(Entry)};
      ENSIG_RETURN_IF_ERROR(CheckMemory(bytes, budget));
      ENSIG_RETURN_IF_ERROR(
          CheckRange("the number of records over all cell types", ++records, 0, kMaxRecords));
    }
  }
  std::vector<InputSet> sets;
  for (Column& column : columns) {
    if (!column.has_number) {
      notes.Add("text_column", fmt::format("column of {} passed over, without numbers: {}", file,
                                           Quoted(column.set.name)));
      continue;
    }
    ENSIG_RETURN_IF_ERROR(column.text);
    notes.Add("no_activity", fmt::format("missing activities of {} taken as inactive", file),
              column.missing);
    sets.push_back(std::move(column.set));
  }
  return Checked(std::move(sets), file);
}

absl::StatusOr<std::vector<InputSet>> SetsByLabel(InputEntries table,
                                                  const v1::Selection& selection, Notes& notes) {
  std::map<std::string, std::vector<Entry>> labelled;
  for (const std::string& label : selection.positive()) labelled[label];
  int64_t missing = 0;
  for (Entry& entry : table.entries) {
    if (IsMissing(entry.label)) {
      ++missing;
    } else if (selection.positive().empty() || labelled.contains(entry.label)) {
      std::vector<Entry>& own = labelled[entry.label];
      own.push_back(std::move(entry));
    }
  }
  notes.Add("no_label", fmt::format("rows of {} dropped for a missing label", table.file), missing);
  std::vector<InputSet> sets;
  sets.reserve(labelled.size());
  for (auto& [label, entries] : labelled)
    sets.push_back({label, {table.file, table.has_bases, std::move(entries)}});
  return Checked(std::move(sets), table.file);
}

}  // namespace ensig
