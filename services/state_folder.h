#pragma once

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"

namespace ensig {

// The folder in which a service keeps its uploads and studies, held against any other service.
class StateFolder {
 public:
  // With an empty path, a private temporary folder that goes with this object.
  static absl::StatusOr<std::unique_ptr<StateFolder>> Open(const std::filesystem::path& path);

  StateFolder(std::filesystem::path root, bool temporary)
      : root_(std::move(root)), temporary_(temporary) {}
  StateFolder(const StateFolder&) = delete;
  StateFolder& operator=(const StateFolder&) = delete;
  ~StateFolder();

  std::filesystem::path files() const { return root_ / "files"; }
  std::filesystem::path studies() const { return root_ / "studies"; }

  void RemoveIfTemporary() const;

 private:
  absl::Status Claim();

  std::filesystem::path root_;
  bool temporary_;
  int lock_ = -1;
};

}  // namespace ensig
