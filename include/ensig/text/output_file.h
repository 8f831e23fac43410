#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

#include "absl/status/statusor.h"

namespace ensig {

// A file that appears whole or not at all: it is written under a hidden name in its folder, and
// removed unless committed.
class OutputFile {
 public:
  static absl::StatusOr<OutputFile> Create(const std::filesystem::path& folder);

  // The hidden file, for a library that must write it by name.
  const std::filesystem::path& draft() const { return *draft_; }

  // Errors wait for Finish().
  void Write(std::string_view bytes);
  bool ok() const { return error_ == 0; }
  // Closes the file, still hidden. Commit() does so if need be.
  absl::Status Finish();
  absl::Status Commit(const std::filesystem::path& path);

 private:
  struct Close {
    void operator()(std::FILE* file) const;
  };
  struct Remove {
    void operator()(const std::filesystem::path* draft) const;
  };

  OutputFile() = default;

  std::unique_ptr<const std::filesystem::path, Remove> draft_;
  std::unique_ptr<std::FILE, Close> file_;
  int error_ = 0;
};

// For an errno.
absl::Status WriteError(const std::filesystem::path& path, int error);

absl::Status WriteFile(const std::filesystem::path& path, std::string_view bytes);

}  // namespace ensig
