#pragma once

#include <map>
#include <mutex>
#include <string>

#include "services/file_store.h"
#include "services/server.h"
#include "services/study_store.h"

namespace ensig {

// Decides which file each File of a request means, and whether its caller may read it. Safe to call
// from any thread.
class Locator {
 public:
  // Refuses a data root or an offer that is not there.
  static absl::Status Check(const ServerOptions& options);

  Locator(const ServerOptions& options, const StateFolder& state, const FileStore& files,
          const StudyStore& studies);

  // Gives each File the path that the library reads it from. A server also gives it its digest,
  // which for a file outside its state means reading it.
  absl::Status Locate(const std::string& owner, google::protobuf::Message& request,
                      bool with_digests = true) const;
  // A located spec as it is stored, and back. A file outside the state must not have changed.
  v1::StudySpec PlanOf(v1::StudySpec located) const;
  absl::Status Relocate(v1::StudySpec& plan) const;

  const ServerOptions::Offers& genomes() const { return options_.genomes; }
  const ServerOptions::Offers& models() const { return options_.models; }

 private:
  struct Digest {
    std::filesystem::file_time_type changed;
    uintmax_t bytes = 0;
    std::string sha256;
  };

  absl::Status LocateOutside(v1::File& file, bool with_digest) const;
  absl::StatusOr<std::filesystem::path> UnderDataRoot(const std::string& path) const;
  absl::StatusOr<std::string> DigestOf(const std::filesystem::path& path) const;
  void SetPath(const std::filesystem::path& path, v1::File& file) const;

  const ServerOptions& options_;
  const StateFolder& state_;
  const FileStore& files_;
  const StudyStore& studies_;
  mutable std::mutex mutex_;
  mutable std::map<std::filesystem::path, Digest> digests_;
};

}  // namespace ensig
