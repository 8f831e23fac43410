#include "ensig/text/line_reader.h"

#include <htslib/bgzf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "ensig/runtime/limits.h"
#include "ensig/text/table_writer.h"

namespace ensig {
namespace {

using namespace std::string_view_literals;

constexpr size_t kReadBytes = size_t{1} << 16;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// What a file that starts with these bytes is, if it is something that people bring by mistake.
std::string_view WrongFormat(std::string_view start) {
  constexpr std::string_view kUtf16 = "UTF-16 text; save it as UTF-8";
  constexpr std::string_view kTwoBit = "a 2bit file; convert it with twoBitToFa";
  constexpr std::string_view kSheet = "a spreadsheet or zip archive; export it as CSV or TSV";
  constexpr std::string_view kPage = "an HTML or XML page, perhaps from a failed download";
  constexpr auto kSignatures = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"\xFF\xFE", kUtf16},
      {"\xFE\xFF", kUtf16},
      {"\x43\x27\x41\x1A", kTwoBit},
      {"\x1A\x41\x27\x43", kTwoBit},
      {"PK\x03\x04", kSheet},
      {"\xD0\xCF\x11\xE0", kSheet},
      {"BZh9", "bzip2 data; use gzip or none"},
      {"\xFD\x37zXZ", "xz data; use gzip or none"},
      {"\x28\xB5\x2F\xFD", "zstd data; use gzip or none"},
      {"\x1F\x8B", "gzip data that is cut off or compressed twice"},
      {"\xEB\xF2\x89\x87", "a bigBed file; convert it with bigBedToBed"},
      {"<!", kPage},
      {"<?", kPage},
      {"<html", kPage},
      {"<HTML", kPage},
  });
  for (const auto& [signature, description] : kSignatures) {
    if (Trimmed(start).starts_with(signature)) return description;
  }
  return start.find('\0') == std::string_view::npos ? ""sv : "binary data or UTF-16 text"sv;
}

}  // namespace

std::string Quoted(std::string_view text) {
  constexpr size_t kShown = 40;
  return fmt::format("'{}{}'", PlainText(text.substr(0, kShown)), text.size() > kShown ? "…" : "");
}

std::string_view Trimmed(std::string_view text) {
  const absl::string_view trimmed = absl::StripAsciiWhitespace({text.data(), text.size()});
  return {trimmed.data(), trimmed.size()};
}

absl::StatusOr<LineReader> LineReader::Open(const Source& source, std::string_view expected) {
  std::error_code ignored;
  if (std::filesystem::is_directory(source.path, ignored)) {
    return BadInput("{}: expected {}, but found a folder", source.name, expected);
  }
  LineReader reader;
  ENSIG_ASSIGN_OR_RETURN(reader.file_, OpenBgzf(source));
  reader.name_ = source.name;
  reader.max_text_bytes_ = source.max_text_bytes;
  reader.Refill();
  ENSIG_RETURN_IF_ERROR(reader.status_);
  const std::string_view start(reader.buffer_.get(), reader.end_);
  const std::string_view wrong =
      reader.exhausted_ && Trimmed(start).empty() ? "an empty file" : WrongFormat(start);
  if (!wrong.empty()) {
    return BadInput("{}: expected {}, but found {}", source.name, expected, wrong);
  }
  return reader;
}

// Appends the file's next bytes to the unread text, with CRLF and CR turned into LF.
bool LineReader::Refill() {
  if (exhausted_) return false;
  if (begin_ > 0) std::memmove(buffer_.get(), buffer_.get() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  if (capacity_ < end_ + kReadBytes) {
    capacity_ = std::min<size_t>(2 * end_, kMaxLineBytes) + 2 * kReadBytes;
    auto* grown = static_cast<char*>(std::realloc(buffer_.get(), capacity_));
    if (grown == nullptr) throw std::bad_alloc();
    std::ignore = buffer_.release();
    buffer_.reset(grown);
  }
  char* fresh = buffer_.get() + end_;
  const ssize_t count = bgzf_read(file_.get(), fresh, kReadBytes);
  exhausted_ = count < static_cast<ssize_t>(kReadBytes);
  if (count < 0 || (exhausted_ && file_->no_eof_block)) {
    status_ = BadInput("{} is cut off or damaged; download or compress it again", name_);
  } else if (text_bytes_ += count; text_bytes_ > max_text_bytes_.value_or(text_bytes_)) {
    status_ = absl::ResourceExhaustedError(fmt::format(
        "{} decompresses to more than the server's limit of {} MiB for a file of its size", name_,
        *max_text_bytes_ >> 20));
  } else if (end_ > kMaxLineBytes) {
    status_ = BadInput("{}, line {}: longer than the limit of {} bytes", name_, number_ + 1,
                       kMaxLineBytes);
  }
  if (!status_.ok()) return false;
  if (!after_return_ && std::memchr(fresh, '\r', count) == nullptr) {
    end_ += count;
  } else {
    for (const char byte : std::string_view(fresh, count)) {
      const bool is_second_half = std::exchange(after_return_, byte == '\r') && byte == '\n';
      if (!is_second_half) buffer_.get()[end_++] = byte == '\r' ? '\n' : byte;
    }
  }
  return true;
}

bool LineReader::Next() {
  if (std::exchange(unread_, false)) return true;
  size_t length = 0;
  while (status_.ok()) {
    const std::string_view text(buffer_.get() + begin_, end_ - begin_);
    length = std::min(text.find('\n', length), text.size());
    if (length < text.size() || !Refill()) break;
  }
  if (!status_.ok() || begin_ == end_) return false;
  line_ = {buffer_.get() + begin_, length};
  begin_ = std::min(end_, begin_ + length + 1);
  ++number_;
  // On any line, since joined files bring their marks along.
  if (line_.starts_with(kByteOrderMark)) line_.remove_prefix(kByteOrderMark.size());
  return true;
}

}  // namespace ensig
