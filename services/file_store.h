#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "ensig/v1/files.pb.h"

namespace ensig {

// Uploaded files, each named by the SHA-256 of its content. Safe to call from any thread.
class FileStore {
 public:
  using FindResult = std::function<absl::StatusOr<std::filesystem::path>(const std::string& study,
                                                                         const std::string& name)>;

  // Only a service that is private to its caller's process may allow paths.
  FileStore(std::filesystem::path folder, bool allow_paths, FindResult find_result)
      : folder_(std::move(folder)),
        allow_paths_(allow_paths),
        find_result_(std::move(find_result)) {}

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
  FindResult find_result_;
};

}  // namespace ensig
