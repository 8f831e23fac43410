#include "services/state_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>

#include "ensig/runtime/status.h"
#include "ensig/text/output_file.h"
#include "services/migration.h"

namespace ensig {
namespace fs = std::filesystem;

absl::StatusOr<std::unique_ptr<StateFolder>> StateFolder::Open(const fs::path& path,
                                                               bool is_server) {
  std::string root = path;
  if (path.empty()) {
    root = fs::temp_directory_path() / "ensig-XXXXXX";
    if (mkdtemp(root.data()) == nullptr) return WriteError(root, errno);
  } else if (fs::create_directories(path)) {
    fs::permissions(path, fs::perms::owner_all);
  }
  auto folder =
      std::make_unique<StateFolder>(fs::canonical(root), path.empty(), is_server && !path.empty());
  ENSIG_RETURN_IF_ERROR(folder->Claim(path.empty() && !is_server));
  return folder;
}

absl::Status StateFolder::Claim(bool in_memory) {
  constexpr int kFormat = 2;
  lock_ = open(root_.c_str(), O_RDONLY | O_CLOEXEC);
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return absl::FailedPreconditionError(
        fmt::format("{} is in use by another ensig", root_.string()));
  }
  int format = 0;
  std::ifstream(root_ / "format") >> format;
  if (format > kFormat) {
    return BadInput("{} has state format {}, and this ensig reads up to {}", root_.string(), format,
                    kFormat);
  }
  // What no row names gets removed, so nothing in the folder may be somebody else's.
  const bool lacks_database = !fs::exists(root_ / "state.db");
  for (const char* name : {"files", "drafts", "reserve"}) {
    if (format != 1 && lacks_database && fs::exists(root_ / name)) {
      return BadInput("{} holds '{}' but no state.db; give --state a folder of its own",
                      root_.string(), name);
    }
  }
  const auto mark = [&] {
    ENSIG_RETURN_IF_ERROR(WriteFile(root_ / "format", fmt::format("{}\n", kFormat)));
    return Sync(root_ / "format");
  };
  if (format == 0) ENSIG_RETURN_IF_ERROR(mark());
  database_.emplace(in_memory ? "" : root_ / "state.db", durable_);
  fs::remove_all(drafts());
  for (const fs::path& folder : {drafts(), FileOf("")}) {
    fs::create_directories(folder);
    fs::permissions(folder, fs::perms::owner_all);
  }
  for (const char* name : {"state.db", "state.db-wal"}) {
    std::error_code absent;
    fs::permissions(root_ / name, fs::perms::owner_read | fs::perms::owner_write, absent);
  }
  if (format == 1) {
    ENSIG_RETURN_IF_ERROR(MigrateFormat1(*this));
    ENSIG_RETURN_IF_ERROR(mark());
    fs::remove_all(root_ / "studies");
  }
  std::vector<std::string> digests;
  for (const auto& entry : fs::directory_iterator(FileOf("")))
    digests.push_back(entry.path().filename());
  Release(digests);
  return absl::OkStatus();
}

absl::Status StateFolder::Sync(const fs::path& path) const {
  if (!durable_) return absl::OkStatus();
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) close(descriptor);
  return error == 0 ? absl::OkStatus() : WriteError(path, error);
}

absl::Status StateFolder::Keep(const fs::path& draft, const std::string& sha256,
                               Database::Work name) {
  ENSIG_RETURN_IF_ERROR(Sync(draft));
  std::error_code error;
  absl::Status status = database_->Write([&](Sql& sql) {
    fs::rename(draft, FileOf(sha256), error);
    if (!error) name(sql);
  });
  if (error) return WriteError(draft, error.value());
  if (!status.ok()) Release({sha256});
  return status.ok() ? Sync(FileOf("")) : status;
}

void StateFolder::Release(const std::vector<std::string>& digests) {
  // A file that stays by mistake goes at the next start.
  database_
      ->Read([&](Sql& sql) {
        for (const std::string& sha256 : digests) {
          std::error_code ignored;
          if (sql.Number("SELECT 1 FROM uploads WHERE sha256 = ?1 UNION ALL SELECT 1 FROM "
                         "study_files WHERE sha256 = ?1",
                         sha256) == 0) {
            fs::remove(FileOf(sha256), ignored);
          }
        }
      })
      .IgnoreError();
}

void StateFolder::RemoveIfTemporary() const {
  std::error_code ignored;
  if (temporary_) fs::remove_all(root_, ignored);
}

StateFolder::~StateFolder() {
  database_.reset();
  RemoveIfTemporary();
  if (lock_ >= 0) close(lock_);
}

}  // namespace ensig
