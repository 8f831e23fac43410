#include "services/locator.h"

#include <algorithm>

#include "ensig/runtime/status.h"
#include "ensig/study/request_files.h"
#include "ensig/text/line_reader.h"
#include "ensig/text/table_writer.h"
#include "services/sha256.h"

namespace ensig {
namespace {

namespace fs = std::filesystem;

bool IsInside(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

}  // namespace

absl::Status Locator::Check(const ServerOptions& options) {
  if (!options.data_root.empty() && !fs::is_directory(options.data_root)) {
    return BadInput("--data-root {} is not a folder", options.data_root);
  }
  for (const auto* offers : {&options.genomes, &options.models}) {
    for (const auto& [name, path] : *offers) {
      if (!fs::is_regular_file(path))
        return BadInput("{}, offered as {}, is not a file", path, name);
      if (offers == &options.models && options.genomes.contains(name))
        return BadInput("a genome and a model are both named {}", name);
    }
  }
  return absl::OkStatus();
}

Locator::Locator(const ServerOptions& options, const StateFolder& state, const FileStore& files,
                 const StudyStore& studies)
    : options_(options), state_(state), files_(files), studies_(studies) {}

absl::Status Locator::Locate(const std::string& owner, google::protobuf::Message& request,
                             bool with_digests) const {
  return ForEachFile(request, [&](v1::File& file) -> absl::Status {
    ENSIG_RETURN_IF_ERROR(
        InField("name", CheckRange("the length of a file's name", file.name().size(), 0U, 4096U)));
    for (const std::string& name :
         {file.name(), file.offered(), file.path(), file.sha256().substr(0, 12)}) {
      if (file.name().empty() || file.name() == name) file.set_name(PlainText(name));
    }
    if (!file.path().empty() && options_.listen.empty()) return absl::OkStatus();
    if (!file.path().empty() || !file.offered().empty()) return LocateOutside(file, with_digests);
    if (file.study().empty()) {
      ENSIG_RETURN_IF_ERROR(files_.Get(owner, file.sha256()).status());
    } else {
      ENSIG_ASSIGN_OR_RETURN(*file.mutable_sha256(),
                             studies_.FindResult(owner, file.study(), file.name()));
    }
    SetPath(state_.FileOf(file.sha256()), file);
    return absl::OkStatus();
  });
}

v1::StudySpec Locator::PlanOf(v1::StudySpec located) const {
  ForEachFile(located, [&](v1::File& file) {
    if (IsInside(file.path(), state_.root())) file.clear_path();
    return absl::OkStatus();
  }).IgnoreError();
  return located;
}

absl::Status Locator::Relocate(v1::StudySpec& plan) const {
  return ForEachFile(plan, [&](v1::File& file) {
    if (!file.path().empty()) return LocateOutside(file, /*with_digest=*/true);
    SetPath(state_.FileOf(file.sha256()), file);
    return absl::OkStatus();
  });
}

absl::Status Locator::LocateOutside(v1::File& file, bool with_digest) const {
  fs::path path;
  for (const auto* offers : {&options_.genomes, &options_.models}) {
    if (offers->contains(file.offered())) path = fs::absolute(offers->at(file.offered()));
  }
  if (file.offered().empty()) {
    ENSIG_ASSIGN_OR_RETURN(path, UnderDataRoot(file.path()));
  } else if (path.empty()) {
    return InField("offered", absl::NotFoundError(fmt::format("the server offers nothing named {}",
                                                              Quoted(file.offered()))));
  }
  SetPath(path, file);
  if (!with_digest) return absl::OkStatus();
  ENSIG_ASSIGN_OR_RETURN(const std::string sha256, DigestOf(path));
  if (!file.sha256().empty() && file.sha256() != sha256) {
    return InField("sha256", absl::FailedPreconditionError(
                                 fmt::format("the server's {} has changed", file.name())));
  }
  file.set_sha256(sha256);
  return absl::OkStatus();
}

// One answer for all refusals, so that none tells what exists outside the root.
absl::StatusOr<fs::path> Locator::UnderDataRoot(const std::string& path) const {
  if (options_.data_root.empty()) {
    return InField("path", absl::PermissionDeniedError(
                               "this server takes no path; upload the file and give its sha256"));
  }
  const fs::path root = fs::canonical(options_.data_root);
  std::error_code error;
  fs::path real = fs::canonical(root / path, error);
  if (!error && IsInside(real, root) && !IsInside(real, state_.root()) &&
      fs::is_regular_file(real, error) &&
      std::ranges::none_of(
          std::array{&options_.tls_key, &options_.tokens},
          [&](const std::string* secret) { return fs::equivalent(real, *secret, error); })) {
    return real;
  }
  return InField("path", absl::PermissionDeniedError(fmt::format(
                             "{} is not a file under the server's data root", Quoted(path))));
}

absl::StatusOr<std::string> Locator::DigestOf(const fs::path& path) const {
  constexpr size_t kMostRemembered = 10'000;
  Digest digest{fs::last_write_time(path), fs::file_size(path)};
  std::unique_lock lock(mutex_);
  const auto known = digests_.find(path);
  if (known != digests_.end() && known->second.changed == digest.changed &&
      known->second.bytes == digest.bytes)
    return known->second.sha256;
  lock.unlock();
  ENSIG_ASSIGN_OR_RETURN(digest.sha256, Sha256::OfFile(path));
  lock.lock();
  if (digests_.size() >= kMostRemembered) digests_.clear();
  return (digests_[path] = digest).sha256;
}

// DNA and its tables compress far less than this.
void Locator::SetPath(const fs::path& path, v1::File& file) const {
  constexpr int64_t kLeast = int64_t{256} << 20;
  constexpr int64_t kRatio = 300;
  file.set_path(path);
  if (options_.listen.empty()) return;
  std::error_code gone;
  const int64_t bytes = std::max<int64_t>(0, static_cast<int64_t>(fs::file_size(path, gone)));
  file.set_max_text_bytes(std::min(options_.limits.decompressed_bytes, kLeast + kRatio * bytes));
}

}  // namespace ensig
