#include "src/sequence/table_entries.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "ensig/runtime/limits.h"
#include "ensig/sequence/fasta.h"
#include "ensig/text/table_reader.h"
#include "ensig/text/table_writer.h"

namespace ensig {
namespace {

struct Columns {
  std::optional<int> chromosome, start, end, width;
  std::optional<int> place;  // All three in one cell.
  std::optional<int> sequence, id, group, label, signal;
  std::optional<int> summit_offset, thick_start;
  // A column that may hold labels, although the user named none.
  std::optional<int> likely_label;

  bool has_interval() const { return chromosome && start && end; }
};

Columns NamedColumns(const Cells& header) {
  Columns columns{
      .chromosome =
          FindColumn(header, {"chrom", "chr", "chromosome", "seqnames", "seqname", "contig"}),
      .start = FindColumn(header, {"chromstart", "start"}),
      .end = FindColumn(header, {"chromend", "end", "stop"}),
      .width = FindColumn(header, {"width"}),
      .sequence = FindColumn(header, {"sequence", "seq"}),
      .id = FindColumn(header, {"id"}),
      .group = FindColumn(header, {"group"}),
      .signal = FindColumn(header, {"signalvalue", "signal", "activity", "score"}),
      .summit_offset = FindColumn(header, {"peak", "summit"}),
      .thick_start = FindColumn(header, {"thickstart"}),
      .likely_label = FindColumn(header, {"label", "class", "activity"}),
  };
  if (columns.sequence && !columns.id) columns.id = FindColumn(header, {"name"});
  // R calls the columns of a headerless file V1, V2, and so on.
  if (const auto v1 = FindColumn(header, {"v1"}); v1 && !columns.chromosome) {
    columns.chromosome = v1;
    columns.start = FindColumn(header, {"v2"});
    columns.end = FindColumn(header, {"v3"});
  }
  return columns;
}

bool IsHeader(const Cells& cells) {
  const Columns columns = NamedColumns(cells);
  return columns.sequence || columns.has_interval();
}

bool IsPlace(std::string_view cell) {
  const std::optional<Interval> interval = IntervalInName(cell);
  return interval && interval->end <= kMaxGenomeBases && IntervalName(*interval) == cell &&
         std::ssize(cell) <= kMaxNameBytes && PlainText(cell) == cell &&
         cell.find_first_of(" \t,;") == std::string_view::npos;
}

// Fills in the columns that BED and its kin define by position, judging from the first row.
void AddPositionalColumns(const Cells& row, Columns& columns) {
  const auto whole = [&](size_t column) {
    return column < row.size() ? ParseWholeNumber(row[column]).value_or(-1) : -1;
  };
  // Columns 7 and 8 hold a part of the interval in BED, but a signal and a p-value in peak files.
  const bool is_thick = (whole(1) <= whole(6) && whole(6) <= whole(7) && whole(7) <= whole(2)) ||
                        (whole(6) == 0 && whole(7) == 0);
  const bool is_peak = (row.size() == 9 || row.size() == 10) && !is_thick;
  if (!columns.signal && row.size() > 3) {
    columns.signal = is_peak ? 6 : std::min<int>(4, std::ssize(row) - 1);
  }
  if (!columns.summit_offset && is_peak && row.size() == 10) columns.summit_offset = 9;
  if (!columns.thick_start && is_thick) columns.thick_start = 6;
  if (!columns.likely_label) columns.likely_label = 3;
}

std::vector<int> FurtherColumnsOf(const Cells& header, const Columns& columns) {
  std::vector<int> further;
  for (int at = 0; at < std::ssize(header); ++at) {
    const bool is_known =
        at == columns.chromosome || at == columns.start || at == columns.end ||
        at == columns.place ||
        FindColumn({header[at]}, {"", "sequence", "seq", "id", "name", "group", "width", "length",
                                  "strand", "score", "peak", "summit", "thickstart", "thickend",
                                  "itemrgb", "blockcount", "blocksizes", "blockstarts"});
    // A name without Latin letters or digits looks empty to FindColumn().
    const bool is_foreign = std::ranges::any_of(header[at], [](char c) { return (c & 0x80) != 0; });
    if (!is_known || is_foreign) further.push_back(at);
  }
  return further;
}

class TableEntries final : public EntryReader {
 public:
  TableEntries(TableReader table, const Columns& columns)
      : table_(std::move(table)),
        columns_(columns),
        further_(FurtherColumnsOf(table_.header(), columns)) {}

  bool has_bases() const override { return columns_.sequence.has_value(); }

  absl::StatusOr<std::optional<Entry>> Next() override {
    if (!table_.Next()) {
      ENSIG_RETURN_IF_ERROR(table_.status());
      return std::nullopt;
    }
    ++rows_;
    const int needed =
        1 + std::max({columns_.chromosome, columns_.start, columns_.end, columns_.sequence})
                .value_or(0);
    if (std::ssize(table_.cells()) < needed) {
      return Error("expected at least {} columns, but found {} in {}", needed,
                   table_.cells().size(), Quoted(table_.lines().line()));
    }
    Entry entry;
    entry.record.group = table_.cell(columns_.group);
    entry.line = table_.lines().number();
    entry.label = PlainText(table_.cell(columns_.label));
    entry.signal = ParseNumber(table_.cell(columns_.signal));
    ENSIG_ASSIGN_OR_RETURN(entry.record.id, Name(columns_.id));
    if (columns_.has_interval()) {
      ENSIG_RETURN_IF_ERROR(ReadInterval(entry));
    } else if (columns_.place) {
      const std::string_view place = table_.cell(columns_.place);
      if (!IsPlace(place))
        return Error("expected a place like chr1:100-200, but found {}", Quoted(place));
      entry.record.interval = IntervalInName(place);
    } else {
      entry.record.interval = IntervalInName(entry.record.id);
    }
    if (columns_.sequence) {
      const absl::Status dna = AppendDna(table_.cell(columns_.sequence), entry.record.bases);
      if (!dna.ok()) return Error("{}", std::string(dna.message()));
      if (!columns_.id) {
        entry.record.id =
            entry.record.interval ? IntervalName(*entry.record.interval) : std::to_string(rows_);
      }
    }
    if (!columns_.label && seen_labels_.size() <= kMaxLabels) {
      seen_labels_.emplace(table_.cell(columns_.likely_label));
    }
    return entry;
  }

  std::vector<std::string> FurtherColumns() const override {
    std::vector<std::string> names(further_.size());
    std::ranges::transform(further_, names.begin(),
                           [&](int at) { return PlainText(table_.header()[at]); });
    return names;
  }

  std::string_view FurtherCell(size_t index) const override { return table_.cell(further_[index]); }

  void Report(Notes& notes, bool offer_labels) const override {
    const std::string& file = table_.lines().name();
    notes.Add("title_lines", fmt::format("title lines passed over in {}", file),
              table_.title_lines());
    notes.Add("one_based", fmt::format("rows of {} whose width shows that they count from 1", file),
              one_based_rows_);
    notes.Add("named_places",
              fmt::format("rows of {} placed by a name like chr1:100-200, counted from 0 as in BED",
                          file),
              columns_.place ? rows_ : 0);
    const int64_t labels = std::ssize(seen_labels_);
    if (!offer_labels || labels < 2 || labels > kMaxLabels || labels * 3 > rows_) return;
    const auto quote = [](std::string* out, const std::string& label) { *out += Quoted(label); };
    notes.Add("unused_labels",
              fmt::format("rows of {} used whatever their label ({}); to choose among them, add "
                          "--label-column {} --positive LABEL",
                          file, absl::StrJoin(seen_labels_, ", ", quote),
                          columns_.likely_label.value_or(0) + 1),
              rows_);
  }

 private:
  static constexpr int64_t kMaxLabels = 25;

  template <typename... Args>
  absl::Status Error(fmt::format_string<Args...> cause, Args&&... args) const {
    return table_.lines().Error(cause, std::forward<Args>(args)...);
  }

  absl::StatusOr<std::string> Name(std::optional<int> column) const {
    const std::string_view name = table_.cell(column);
    if (std::ssize(name) <= kMaxNameBytes) return PlainText(name);
    return Error("a name of {} bytes is over the limit of {}", name.size(), kMaxNameBytes);
  }

  absl::StatusOr<int64_t> Coordinate(std::optional<int> column, std::string_view what) const {
    const std::optional<int64_t> value = ParseWholeNumber(table_.cell(column));
    if (value && *value >= 0 && *value <= kMaxGenomeBases) return *value;
    return Error("the {} must be a whole number from 0 to {} with all its digits, not {}", what,
                 kMaxGenomeBases, Quoted(table_.cell(column)));
  }

  absl::Status ReadInterval(Entry& entry) {
    Interval& interval = entry.record.interval.emplace();
    ENSIG_ASSIGN_OR_RETURN(interval.chromosome, Name(columns_.chromosome));
    ENSIG_ASSIGN_OR_RETURN(interval.start, Coordinate(columns_.start, "start"));
    ENSIG_ASSIGN_OR_RETURN(interval.end, Coordinate(columns_.end, "end"));
    if (interval.start > interval.end) {
      return Error("the start {} is after the end {}", interval.start, interval.end);
    }
    const auto whole = [&](std::optional<int> column) {
      return column ? ParseWholeNumber(table_.cell(column)).value_or(-1) : -1;
    };
    // Bioconductor's ranges include both ends.
    if (whole(columns_.width) == interval.length() + 1 && interval.start > 0) {
      --interval.start;
      ++one_based_rows_;
    }
    const int64_t offset = whole(columns_.summit_offset);
    const int64_t thick = whole(columns_.thick_start);
    if (offset >= 0 && offset <= interval.length()) {
      entry.summit = interval.start + offset;
    } else if (offset >= interval.start && offset <= interval.end) {
      entry.summit = offset;
    } else if (thick >= interval.start && thick < interval.end &&
               whole(columns_.thick_start.value_or(0) + 1) == thick + 1) {
      entry.summit = thick;
    }
    return absl::OkStatus();
  }

  TableReader table_;
  Columns columns_;
  std::vector<int> further_;
  int64_t rows_ = 0;
  int64_t one_based_rows_ = 0;
  std::set<std::string> seen_labels_;
};

absl::StatusOr<int> LabelColumn(const TableReader& table, const std::string& wanted) {
  const Cells& header = table.header();
  auto named = std::ranges::find(header, wanted);
  if (named == header.end()) {
    named = std::ranges::find_if(
        header, [&](const std::string& name) { return absl::EqualsIgnoreCase(name, wanted); });
  }
  if (named != header.end()) return named - header.begin();
  const int64_t number = ParseWholeNumber(wanted).value_or(0);
  if (number >= 1 && number <= std::ssize(table.cells())) return number - 1;
  return BadInput(
      "{} has no column {}; --label-column takes a number from 1 to {}{}{}", table.lines().name(),
      Quoted(wanted), table.cells().size(),
      header.empty() ? "" : ", or one of: ", PlainText(absl::StrJoin(header, ", ").substr(0, 500)));
}

}  // namespace

absl::StatusOr<std::unique_ptr<EntryReader>> OpenTableEntries(LineReader lines,
                                                              const std::string& label_column) {
  const TableReader::Kind kind{
      .description =
          "FASTA, BED, or a table with a 'sequence' column or with 'chrom', 'start' and 'end'",
      .is_header = IsHeader,
      .coordinates = 2,
      .is_place = IsPlace};
  ENSIG_ASSIGN_OR_RETURN(TableReader table, TableReader::Open(std::move(lines), kind));
  Columns columns = NamedColumns(table.header());
  if (table.place_column()) {
    columns.place = table.place_column();
    columns.chromosome = columns.start = columns.end = std::nullopt;
  } else if (!IsHeader(table.header())) {
    columns.chromosome = 0;
    columns.start = 1;
    columns.end = 2;
  }
  if (columns.chromosome == 0 && columns.start == 1 && columns.end == 2 && !columns.sequence &&
      !columns.width) {
    AddPositionalColumns(table.cells(), columns);
  }
  if (!label_column.empty()) {
    ENSIG_ASSIGN_OR_RETURN(columns.label, LabelColumn(table, label_column));
  }
  return std::make_unique<TableEntries>(std::move(table), columns);
}

}  // namespace ensig
