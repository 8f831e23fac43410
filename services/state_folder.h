#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "services/database.h"

namespace ensig {

// The folder in which a service keeps everything, held against any other service: the database,
// and files named by their SHA-256, which last as long as a row names them.
class StateFolder {
 public:
  // With an empty path, a private temporary folder that goes with this object. Only a server's
  // own folder waits for the disk.
  static absl::StatusOr<std::unique_ptr<StateFolder>> Open(const std::filesystem::path& path,
                                                           bool is_server);

  StateFolder(std::filesystem::path root, bool temporary, bool durable)
      : root_(std::move(root)), temporary_(temporary), durable_(durable) {}
  StateFolder(const StateFolder&) = delete;
  StateFolder& operator=(const StateFolder&) = delete;
  ~StateFolder();

  const std::filesystem::path& root() const { return root_; }
  // For files that are being written. Emptied at each start.
  std::filesystem::path drafts() const { return root_ / "drafts"; }
  std::filesystem::path FileOf(const std::string& sha256) const { return root_ / "files" / sha256; }
  Database& database() { return *database_; }

  // Moves a draft to its place, in the transaction that names it.
  absl::Status Keep(const std::filesystem::path& draft, const std::string& sha256,
                    Database::Work name);
  // Removes those of these files that no row names.
  void Release(const std::vector<std::string>& digests);

  void RemoveIfTemporary() const;

 private:
  absl::Status Claim(bool in_memory);
  absl::Status Sync(const std::filesystem::path& path) const;

  std::filesystem::path root_;
  bool temporary_;
  bool durable_;
  int lock_ = -1;
  std::optional<Database> database_;
};

}  // namespace ensig
