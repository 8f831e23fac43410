#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "ensig/v1/files.pb.h"
#include "services/server.h"
#include "services/state_folder.h"

namespace ensig {

// Each caller's uploads. Equal files are stored once, but nobody can tell that another has one.
// Safe to call from any thread.
class FileStore {
 public:
  FileStore(StateFolder& state, const ServerLimits& limits) : state_(state), limits_(limits) {}

  // `next` sets the next chunk and returns true, returns false at the end, or fails.
  absl::StatusOr<v1::StoredFile> Add(
      const std::string& owner,
      absl::FunctionRef<absl::StatusOr<bool>(v1::UploadFileRequest&)> next) const;
  absl::StatusOr<v1::StoredFile> Get(const std::string& owner, const std::string& sha256) const;
  // In the order of their digests.
  absl::StatusOr<std::vector<v1::StoredFile>> List(const std::string& owner,
                                                   const std::string& after, int count) const;
  // Studies that use the file keep it until they end.
  absl::Status Delete(const std::string& owner, const std::string& sha256) const;

  // What is left of the owner's quota after uploads and results. Refuses if nothing is.
  absl::StatusOr<int64_t> Room(const std::string& owner) const;

 private:
  absl::Status OverQuota() const;

  StateFolder& state_;
  ServerLimits limits_;
};

}  // namespace ensig
