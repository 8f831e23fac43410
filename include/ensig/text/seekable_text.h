#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "ensig/text/source.h"

namespace ensig {

// The text at any offset of a plain file, or of a bgzip file with its .gzi index.
class SeekableText {
 public:
  // Null for any other file, and for a bgzip file that is cut off.
  static std::unique_ptr<SeekableText> Open(const Source& source);

  virtual ~SeekableText() = default;

  // Fewer bytes at the end of the text. Nothing if the file is damaged, or not as its index says.
  virtual std::optional<std::string> Read(int64_t offset, int64_t count) = 0;

  // What has been decompressed more than once, as a share of the whole text.
  virtual double repeated_share() const { return 0; }
};

}  // namespace ensig
