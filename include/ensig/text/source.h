#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

struct BGZF;

namespace ensig {

// A file to read, or "-" for standard input, and what to call it in messages.
struct Source {
  std::string path;
  std::string name;
  // The most that it may decompress to.
  std::optional<int64_t> max_text_bytes;
};

struct CloseBgzf {
  void operator()(BGZF* file) const;
};

// htslib's reader of plain, gzip and bgzip bytes.
using BgzfFile = std::unique_ptr<BGZF, CloseBgzf>;

absl::StatusOr<BgzfFile> OpenBgzf(const Source& source);

}  // namespace ensig
