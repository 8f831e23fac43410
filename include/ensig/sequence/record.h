#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ensig {

// Bases [start, end) of a chromosome, counted from 0 as in BED.
struct Interval {
  std::string chromosome;
  int64_t start = 0;
  int64_t end = 0;

  int64_t length() const { return end - start; }
  auto operator<=>(const Interval&) const = default;
};

// chr1:100-200
std::string IntervalName(const Interval& interval);

// The interval in a name as bedtools writes it: chr1:100-200, or peak::chr1:100-200(+).
std::optional<Interval> IntervalInName(std::string_view name);

// The same for every spelling of a chromosome: 20 and chr20, MT and chrM.
std::string ChromosomeKey(std::string_view name);

struct Record {
  std::string id;
  std::string bases;
  std::optional<Interval> interval;
  std::string group;  // From a table's group column.
};

}  // namespace ensig
