#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

namespace ensig {

// Valid UTF-8 on one line: control characters become spaces, and stray bytes become \xNN.
std::string PlainText(std::string_view text);

// A cell that is NA unless it is known.
inline std::optional<double> If(bool known, double value) {
  return known ? std::optional(value) : std::nullopt;
}

// Builds tab-separated text. Text cells cannot break a row or run as a spreadsheet formula, and
// numbers that are missing or not finite are written as NA.
class TableWriter {
 public:
  TableWriter& Add(std::string_view text);
  TableWriter& Add(double number);  // To six significant digits.
  TableWriter& Add(std::optional<double> number) { return number ? Add(*number) : Add("NA"); }
  template <std::integral Integer>
  TableWriter& Add(Integer number) {
    return AddInteger(static_cast<int64_t>(number));
  }

  // Cells that are already formatted, with no tab at either end.
  TableWriter& AddFormatted(std::string_view cells);

  template <std::ranges::range Range>
  TableWriter& AddAll(const Range& cells) {
    for (const auto& cell : cells) Add(cell);
    return *this;
  }

  // Adds the cells, if any, and ends the row.
  template <typename... Cell>
  void Row(const Cell&... cells) {
    (Add(cells), ...);
    text_.back() = '\n';
  }

  size_t size() const { return text_.size(); }
  std::string Take() { return std::exchange(text_, {}); }

 private:
  TableWriter& AddInteger(int64_t number);

  std::string text_;  // Each cell is followed by a tab.
};

}  // namespace ensig
