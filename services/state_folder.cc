#include "services/state_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <string>

#include "ensig/runtime/status.h"
#include "ensig/text/output_file.h"

namespace ensig {

absl::StatusOr<std::unique_ptr<StateFolder>> StateFolder::Open(const std::filesystem::path& path) {
  std::string root = path;
  if (path.empty()) {
    root = std::filesystem::temp_directory_path() / "ensig-XXXXXX";
    if (mkdtemp(root.data()) == nullptr) {
      return absl::InternalError(
          fmt::format("cannot create {}: {}", root, std::generic_category().message(errno)));
    }
  } else if (std::filesystem::create_directories(path)) {
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  }
  auto folder = std::make_unique<StateFolder>(std::filesystem::absolute(root), path.empty());
  ENSIG_RETURN_IF_ERROR(folder->Claim());
  return folder;
}

absl::Status StateFolder::Claim() {
  constexpr int kFormat = 1;
  lock_ = open(root_.c_str(), O_RDONLY | O_CLOEXEC);
  if (!temporary_ && flock(lock_, LOCK_EX | LOCK_NB) != 0) {
    return absl::FailedPreconditionError(
        fmt::format("{} is in use by another server", root_.string()));
  }
  int format = 0;
  if (!(std::ifstream(root_ / "format") >> format)) {
    ENSIG_RETURN_IF_ERROR(WriteFile(root_ / "format", fmt::format("{}\n", kFormat)));
  } else if (format > kFormat) {
    return BadInput("{} has state format {}, and this ensig reads up to {}", root_.string(), format,
                    kFormat);
  }
  std::filesystem::create_directories(files());
  std::filesystem::create_directories(studies());
  return absl::OkStatus();
}

void StateFolder::RemoveIfTemporary() const {
  std::error_code ignored;
  if (temporary_) std::filesystem::remove_all(root_, ignored);
}

StateFolder::~StateFolder() {
  RemoveIfTemporary();
  if (lock_ >= 0) close(lock_);
}

}  // namespace ensig
