#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "ensig/v1/files.pb.h"

namespace ensig {

// Uploaded files, each named by the SHA-256 of its content. Safe to call from any thread.
class FileStore {
 public:
  // Only a service that is private to its caller's process may allow paths.
  FileStore(std::filesystem::path folder, bool allow_paths)
      : folder_(std::move(folder)), allow_paths_(allow_paths) {}

  // `next` sets the next chunk and returns true, returns false at the end, or fails.
  absl::StatusOr<v1::StoredFile> Add(
      absl::FunctionRef<absl::StatusOr<bool>(std::string&)> next) const;
  absl::StatusOr<v1::StoredFile> Get(const std::string& sha256) const;
  // In the order of their digests.
  std::vector<v1::StoredFile> List(const std::string& after, int count) const;
  absl::Status Delete(const std::string& sha256) const;

  // Gives every File of a request the path that the library reads it from.
  absl::Status Locate(google::protobuf::Message& request) const;

 private:
  std::filesystem::path folder_;
  bool allow_paths_;
};

}  // namespace ensig
