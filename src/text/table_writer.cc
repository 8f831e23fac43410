#include "ensig/text/table_writer.h"

#include <google/protobuf/stubs/common.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace ensig {

namespace {

bool IsPrintableAscii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

}  // namespace

std::string PlainText(std::string_view text) {
  std::string plain(text);
  if (IsPrintableAscii(text)) return plain;
  std::ranges::replace_if(plain, [](char c) { return absl::ascii_iscntrl(c); }, ' ');
  return google::protobuf::internal::IsStructurallyValidUTF8(plain) ? plain
                                                                    : absl::CHexEscape(plain);
}

TableWriter& TableWriter::Add(std::string_view text) {
  // A leading quote would make a reader take the following tabs and lines into the cell.
  constexpr std::string_view kActive = "=+-@\"";
  if (text.size() > 1 && kActive.find(text[0]) != std::string_view::npos) text_ += '\'';
  return IsPrintableAscii(text) ? AddFormatted(text) : AddFormatted(PlainText(text));
}

TableWriter& TableWriter::Add(double number) {
  if (!std::isfinite(number)) return AddFormatted("NA");
  const absl::AlphaNum digits(number == 0 ? 0.0 : number);
  return AddFormatted({digits.data(), digits.size()});
}

TableWriter& TableWriter::AddInteger(int64_t number) {
  const absl::AlphaNum digits(number);
  return AddFormatted({digits.data(), digits.size()});
}

TableWriter& TableWriter::AddFormatted(std::string_view cells) {
  text_.append(cells).push_back('\t');
  return *this;
}

}  // namespace ensig
