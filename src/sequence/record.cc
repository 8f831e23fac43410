#include "ensig/sequence/record.h"

#include <charconv>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace ensig {

std::string IntervalName(const Interval& interval) {
  return absl::StrCat(interval.chromosome, ":", interval.start, "-", interval.end);
}

std::optional<Interval> IntervalInName(std::string_view name) {
  if (const size_t label = name.rfind("::"); label != std::string_view::npos) {
    name.remove_prefix(label + 2);
  }
  const size_t colon = name.find(':');
  if (colon == std::string_view::npos || colon == 0) return std::nullopt;
  Interval interval{.chromosome = std::string(name.substr(0, colon))};
  const char* stop = name.data() + name.size();
  const auto start = std::from_chars(name.data() + colon + 1, stop, interval.start);
  if (start.ec != std::errc() || start.ptr == stop || *start.ptr != '-') return std::nullopt;
  const auto end = std::from_chars(start.ptr + 1, stop, interval.end);
  if (end.ec != std::errc() || interval.start < 0 || interval.end <= interval.start) {
    return std::nullopt;
  }
  return interval;
}

std::string ChromosomeKey(std::string_view name) {
  std::string key = absl::AsciiStrToLower({name.data(), name.size()});
  if (key.starts_with("chr")) key.erase(0, 3);
  return key == "mt" ? "m" : key;
}

}  // namespace ensig
