#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ensig/runtime/status.h"
#include "ensig/text/source.h"

namespace ensig {

// The start of a user's text, quoted and made safe for a terminal.
std::string Quoted(std::string_view text);

std::string_view Trimmed(std::string_view text);

// The lines of a plain, gzip or bgzip file or pipe, without byte-order marks or line ends.
class LineReader {
 public:
  // Refuses empty files and those that are not text; `expected` says what was wanted instead.
  static absl::StatusOr<LineReader> Open(const Source& source, std::string_view expected);

  // Moves to the next line. False at the end, and after an error, which status() then holds.
  bool Next();
  // Makes the next call of Next() stay on this line.
  void Unread() { unread_ = true; }

  // Valid until the next call of Next().
  std::string_view line() const { return line_; }
  int64_t number() const { return number_; }
  const std::string& name() const { return name_; }
  const absl::Status& status() const { return status_; }

  // Names the file and the current line.
  template <typename... Args>
  absl::Status Error(fmt::format_string<Args...> cause, Args&&... args) const {
    return BadInput("{}, line {}: {}", name_, number_,
                    fmt::format(cause, std::forward<Args>(args)...));
  }

 private:
  struct Free {
    void operator()(char* bytes) const { std::free(bytes); }
  };

  LineReader() = default;
  bool Refill();

  BgzfFile file_;
  std::string name_;
  std::optional<int64_t> max_text_bytes_;
  int64_t text_bytes_ = 0;
  // Grown by realloc, so that a chromosome on one line is never held twice.
  std::unique_ptr<char, Free> buffer_;
  size_t capacity_ = 0;
  size_t begin_ = 0;  // The unread text is buffer_[begin_, end_).
  size_t end_ = 0;
  bool exhausted_ = false;
  bool after_return_ = false;
  bool unread_ = false;
  std::string_view line_;
  int64_t number_ = 0;
  absl::Status status_;
};

}  // namespace ensig
