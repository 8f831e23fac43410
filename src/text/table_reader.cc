#include "ensig/text/table_reader.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <regex>
#include <utility>

#include "absl/strings/ascii.h"

namespace ensig {
namespace {

constexpr std::string_view kDelimiters = "\t;, ";
constexpr size_t kMaxTitleLines = 20;

// False if a quote is left open.
bool Split(std::string_view line, char delimiter, Cells& cells,
           size_t most = TableReader::kMaxColumns) {
  const auto is_delimiter = [&](char c) {
    return c == delimiter || (delimiter == ' ' && c == '\t');
  };
  if (delimiter == ' ') line = Trimmed(line);
  size_t count = 0;
  for (size_t at = 0; at <= line.size() && count < most; ++at) {
    if (count == cells.size()) cells.emplace_back();
    std::string& cell = cells[count++];
    cell.clear();
    while (at < line.size() && (line[at] == ' ' || (delimiter == ' ' && line[at] == '\t'))) ++at;
    while (at < line.size() && line[at] == '"') {
      const size_t close = line.find('"', at + 1);
      if (close == std::string_view::npos) return false;
      cell += line.substr(at + 1, close - at - 1);
      at = close + 1;
      if (at < line.size() && line[at] == '"') cell += '"';
    }
    const size_t begin = at;
    while (at < line.size() && !is_delimiter(line[at])) ++at;
    cell += Trimmed(line.substr(begin, at - begin));
  }
  cells.resize(count);
  return true;
}

bool IsRemark(std::string_view line) {
  const size_t start = line.find_first_not_of("\" \t,;");
  if (start == std::string_view::npos) return true;
  if (line.substr(0, start).find_first_of("\t,;") != std::string_view::npos) return false;
  line.remove_prefix(start);
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  return line.front() == '#' || line.starts_with("sep=") || word == "browser" ||
         (word == "track" && (line == word || line.find('=') != std::string_view::npos));
}

// Whether these cells are data, sound or not, and so must not be passed over as a title.
bool HoldsCoordinates(const Cells& cells, char delimiter, int coordinates) {
  if (cells.size() < 3) return false;
  const auto numbers = std::count_if(cells.begin() + 1, cells.begin() + 1 + coordinates,
                                     [](const std::string& cell) { return ParseNumber(cell); });
  return numbers >= (delimiter == ' ' ? coordinates : 1);
}

std::optional<int> PlaceIn(const Cells& cells, const TableReader::Kind& kind) {
  for (int at = 0; kind.is_place != nullptr && at < 2 && at < std::ssize(cells); ++at) {
    if (kind.is_place(cells[at])) return at;
  }
  return std::nullopt;
}

// The first delimiter under which the line's `cells` pass the test.
template <typename Test>
std::optional<char> FirstDelimiter(std::string_view line, Cells& cells, Test passes) {
  for (const char delimiter : kDelimiters) {
    if (Split(line, delimiter, cells) && passes(delimiter)) return delimiter;
  }
  return std::nullopt;
}

// A comment or a title may name a column in passing, so it must also have the shape of the row.
bool Heads(std::string_view header_line, const Cells& header, char delimiter,
           std::string_view row_line) {
  if (delimiter != ' ' && !IsRemark(header_line)) return true;
  const auto has_tab = [](std::string_view line) {
    return line.find('\t') != std::string_view::npos;
  };
  Cells row;
  return Split(row_line, delimiter, row) && has_tab(header_line) == has_tab(row_line) &&
         row.size() >= header.size() && row.size() <= header.size() + 1;
}

}  // namespace

std::optional<double> ParseNumber(std::string_view cell) {
  std::string text(cell.starts_with('+') ? cell.substr(1) : cell);
  std::ranges::replace(text, ',', '.');
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool whole = error == std::errc() && end == text.data() + text.size();
  return whole && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<int64_t> ParseWholeNumber(std::string_view cell) {
  int64_t plain = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), plain);
  if (error == std::errc() && end == cell.data() + cell.size()) return plain;
  static const std::regex kExact(
      R"(\d{1,3}(,\d{3})+|\d+\.(0{1,2}|0{4,})|\d(\.\d+)?e\+?\d\d?|\dE\+?\d\d?)");
  std::string text(cell);
  // A spreadsheet's notation has lost nothing if it gives every digit.
  static const std::regex kScientific(R"(\d\.(\d+)E\+?(\d\d?))");
  std::smatch parts;
  if (text.size() > 30) return std::nullopt;
  const bool has_every_digit =
      std::regex_match(text, parts, kScientific) && parts.length(1) >= std::stoi(parts[2]);
  if (!has_every_digit && !std::regex_match(text, kExact)) return std::nullopt;
  std::erase(text, ',');
  const double value = ParseNumber(text).value_or(0.5);
  if (value != std::floor(value) || value > 1e18) return std::nullopt;
  return static_cast<int64_t>(value);
}

std::optional<int> FindColumn(const Cells& header, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    for (int column = 0; column < std::ssize(header); ++column) {
      std::string plain = absl::AsciiStrToLower(header[column]);
      std::erase_if(plain, [](char c) { return !absl::ascii_isalnum(c); });
      if (plain == name) return column;
    }
  }
  return std::nullopt;
}

absl::StatusOr<TableReader> TableReader::Open(LineReader lines, const Kind& kind) {
  TableReader table(std::move(lines));
  ENSIG_RETURN_IF_ERROR(table.FindStart(kind));
  return table;
}

absl::Status TableReader::FindStart(const Kind& kind) {
  std::vector<std::pair<int64_t, std::string>> titles;
  std::string header_line;
  std::optional<char> found;
  while (!found && titles.size() <= kMaxTitleLines && lines_.Next()) {
    const std::string_view line = lines_.line();
    const bool is_remark = IsRemark(line);
    const std::string_view text = line.substr(std::min(line.size(), line.find_first_not_of("# ")));
    if (const auto delimiter =
            FirstDelimiter(text, cells_, [&](char) { return kind.is_header(cells_); })) {
      header_ = cells_;
      delimiter_ = *delimiter;
      header_line = line;
    } else if (is_remark) {
      continue;
    } else if (!header_.empty() && Heads(header_line, header_, delimiter_, line)) {
      found = delimiter_;
    } else {
      header_.clear();
      found = FirstDelimiter(line, cells_, [&](char delimiter) {
        return HoldsCoordinates(cells_, delimiter, kind.coordinates) || PlaceIn(cells_, kind);
      });
    }
    if (!found && !is_remark) titles.emplace_back(lines_.number(), line);
  }
  ENSIG_RETURN_IF_ERROR(lines_.status());
  if (!found) {
    if (!header_.empty() || titles.empty()) return BadInput("{} holds no rows", lines_.name());
    return BadInput("{}, line {}: expected {}, but found {}", lines_.name(), titles[0].first,
                    kind.description, Quoted(titles[0].second));
  }
  delimiter_ = *found;
  lines_.Unread();
  Split(lines_.line(), delimiter_, cells_);
  if (!titles.empty() && titles.back().second == header_line && !header_.empty()) titles.pop_back();

  Cells title;
  for (const auto& [number, text] : titles) {
    Split(text, delimiter_, title);
    const bool has_number = delimiter_ != ' ' && title.size() > 1 && ParseNumber(title[1]);
    if (has_number || (!title[0].empty() && title[0] == cells_[0])) {
      return BadInput("{}, line {}: expected {}, but found {}", lines_.name(), number,
                      kind.description, Quoted(text));
    }
  }
  const bool had_header = !header_.empty();
  NameColumns(title, kind);
  title_lines_ = std::ssize(titles) - (had_header || header_.empty() ? 0 : 1);
  return absl::OkStatus();
}

// `cells_` is the first row.
void TableReader::NameColumns(const Cells& last_title, const Kind& kind) {
  if (header_.empty()) {
    place_column_ = PlaceIn(cells_, kind);
    // A header with names of its own choosing is known by its place and its width.
    const size_t width = last_title.size();
    const bool has_names = place_column_
                               ? width > 0 && cells_.size() > 1
                               : width >= 3 && delimiter_ != ' ' && !last_title[1].empty();
    if (has_names && width + 1 >= cells_.size() && width <= cells_.size()) header_ = last_title;
    // BED, on sequences that were cut from a genome.
    if (header_.empty() && place_column_ == 0 && cells_.size() > 2 && ParseWholeNumber(cells_[1]) &&
        ParseWholeNumber(cells_[2])) {
      place_column_.reset();
    }
  }
  if (header_.empty()) return;
  // R writes row names under an empty name, or under none.
  const bool lacks_a_name = header_.size() + 1 == cells_.size() && !cells_.back().empty();
  if (place_column_ == 0) {
    if (lacks_a_name) header_.insert(header_.begin(), "");
    return;
  }
  has_row_names_ = header_[0].empty() || (lacks_a_name && cells_[0] == "1");
  if (header_[0].empty()) header_.erase(header_.begin());
  if (has_row_names_ && place_column_) place_column_ = 0;
}

bool TableReader::Next() {
  while (status_.ok() && lines_.Next()) {
    if (IsRemark(lines_.line())) continue;
    if (!SplitRow()) return false;
    if (has_row_names_) cells_.erase(cells_.begin());
    // Joined files repeat their header.
    if (cells_ != header_) return true;
  }
  return false;
}

bool TableReader::SplitRow() {
  std::string_view line = lines_.line();
  // People who edit a file by hand mix spaces in with its tabs.
  const bool mixed = delimiter_ == '\t' && line.find('\t') == line.rfind('\t') &&
                     header_.size() != 1 && header_.size() != 2;
  if (Split(line, mixed ? ' ' : delimiter_, cells_, most_columns_)) return true;
  // A quoted cell may hold line breaks.
  constexpr int kMaxCellLines = 100;
  const absl::Status unclosed = lines_.Error("a quote is never closed");
  std::string row(line);
  for (int extra = 0; extra < kMaxCellLines && lines_.Next(); ++extra) {
    row.append(" ").append(lines_.line());
    if (Split(row, delimiter_, cells_)) return true;
  }
  status_ = unclosed;
  return false;
}

std::string_view TableReader::cell(std::optional<int> column) const {
  return column && *column < std::ssize(cells_) ? cells_[*column] : std::string_view();
}

}  // namespace ensig
