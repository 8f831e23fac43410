#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ensig/text/line_reader.h"

namespace ensig {

using Cells = std::vector<std::string>;

// A finite number; a decimal comma is read as a point.
std::optional<double> ParseNumber(std::string_view cell);

// A whole number, also as R (1e+05) and spreadsheets (100,000) write it. Forms that may have lost
// digits or may mean thousands (1.23E+08, 100.000) are not accepted.
std::optional<int64_t> ParseWholeNumber(std::string_view cell);

// The first cell that equals one of `names`, tried in order. Names are lower-case letters and
// digits; a cell's case and other characters are ignored.
std::optional<int> FindColumn(const Cells& header, std::initializer_list<std::string_view> names);

// The rows of a BED-like or spreadsheet-like table. Finds the delimiter (tab, comma, semicolon or
// spaces) and the header, undoes quoting, and passes over titles, comments and R's row names.
class TableReader {
 public:
  // What marks the start of one kind of table.
  struct Kind {
    std::string_view description;
    bool (*is_header)(const Cells&);
    // Without a header, this many cells after the first hold coordinates.
    int coordinates;
    // Or one of the first two cells gives a whole place, such as chr1:100-200.
    bool (*is_place)(std::string_view) = nullptr;
  };

  // Further columns are never looked at.
  static constexpr size_t kMaxColumns = 100'000;

  static absl::StatusOr<TableReader> Open(LineReader lines, const Kind& kind);

  void ReadOnlyFirst(size_t columns) { most_columns_ = columns; }

  // Moves to the next row. False at the end, and after an error, which status() then holds.
  bool Next();

  // Empty if the table has none.
  const Cells& header() const { return header_; }
  const Cells& cells() const { return cells_; }
  // Empty where the row is too short, or there is no such column.
  std::string_view cell(std::optional<int> column) const;
  // Where rows give their place in one cell, and no header has named other columns for it.
  std::optional<int> place_column() const { return place_column_; }
  int64_t title_lines() const { return title_lines_; }
  const LineReader& lines() const { return lines_; }
  const absl::Status& status() const { return status_.ok() ? lines_.status() : status_; }

 private:
  explicit TableReader(LineReader lines) : lines_(std::move(lines)) {}

  absl::Status FindStart(const Kind& kind);
  void NameColumns(const Cells& last_title, const Kind& kind);
  bool SplitRow();

  LineReader lines_;
  char delimiter_ = '\t';
  size_t most_columns_ = kMaxColumns;
  Cells header_;
  Cells cells_;
  bool has_row_names_ = false;
  std::optional<int> place_column_;
  int64_t title_lines_ = 0;
  absl::Status status_;
};

}  // namespace ensig
