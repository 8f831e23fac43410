#include "services/file_store.h"

#include "ensig/runtime/status.h"
#include "ensig/text/line_reader.h"
#include "ensig/text/output_file.h"
#include "services/sha256.h"

namespace ensig {
namespace {

v1::StoredFile Stored(const std::string& sha256, int64_t bytes) {
  v1::StoredFile file;
  file.set_sha256(sha256);
  file.set_bytes(bytes);
  return file;
}

}  // namespace

absl::Status FileStore::OverQuota() const {
  return absl::ResourceExhaustedError(
      fmt::format("your files and results would exceed the server's quota of {} MiB; delete some",
                  limits_.quota_bytes >> 20));
}

absl::StatusOr<int64_t> FileStore::Room(const std::string& owner) const {
  int64_t room = limits_.quota_bytes;
  ENSIG_RETURN_IF_ERROR(state_.database().Read([&](Sql& sql) {
    room -= sql.Number("SELECT sum(bytes) FROM uploads WHERE owner = ?", owner);
    room -= sql.Number(
        "SELECT sum(bytes) FROM studies JOIN study_files AS f ON f.study = id WHERE owner = ?",
        owner);
  }));
  if (room <= 0) return OverQuota();
  return room;
}

absl::StatusOr<v1::StoredFile> FileStore::Add(
    const std::string& owner,
    absl::FunctionRef<absl::StatusOr<bool>(v1::UploadFileRequest&)> next) const {
  ENSIG_ASSIGN_OR_RETURN(const int64_t room, Room(owner));
  ENSIG_ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(state_.drafts()));
  Sha256 digest;
  int64_t bytes = 0;
  for (v1::UploadFileRequest request;;) {
    ENSIG_ASSIGN_OR_RETURN(const bool more, next(request));
    if (!more) break;
    bytes += std::ssize(request.chunk());
    const int64_t size = std::max(bytes, request.bytes());
    if (size > limits_.upload_bytes) {
      return InField("chunk", absl::ResourceExhaustedError(fmt::format(
                                  "an upload of {} bytes is over the server's limit of {}", size,
                                  limits_.upload_bytes)));
    }
    if (size > room) return OverQuota();
    digest.Add(request.chunk());
    file.Write(request.chunk());
    if (!file.ok()) break;
  }
  ENSIG_RETURN_IF_ERROR(file.Finish());
  const std::string sha256 = digest.Finish();
  ENSIG_RETURN_IF_ERROR(state_.Keep(file.draft(), sha256, [&](Sql& sql) {
    sql.Run("REPLACE INTO uploads VALUES (?, ?, ?)", owner, sha256, bytes);
  }));
  return Stored(sha256, bytes);
}

absl::StatusOr<v1::StoredFile> FileStore::Get(const std::string& owner,
                                              const std::string& sha256) const {
  if (sha256.size() != 64 || sha256.find_first_not_of("0123456789abcdef") != std::string::npos) {
    return InField("sha256", BadInput("sha256 must be 64 lower-case hexadecimal digits, not {}",
                                      Quoted(sha256)));
  }
  absl::StatusOr<v1::StoredFile> file =
      InField("sha256", absl::NotFoundError(fmt::format("no file {} has been uploaded", sha256)));
  ENSIG_RETURN_IF_ERROR(state_.database().Read([&](Sql& sql) {
    SQLite::Statement query =
        sql.Query("SELECT bytes FROM uploads WHERE owner = ? AND sha256 = ?", owner, sha256);
    if (query.executeStep()) file = Stored(sha256, query.getColumn(0).getInt64());
  }));
  return file;
}

absl::StatusOr<std::vector<v1::StoredFile>> FileStore::List(const std::string& owner,
                                                            const std::string& after,
                                                            int count) const {
  std::vector<v1::StoredFile> files;
  ENSIG_RETURN_IF_ERROR(state_.database().Read([&](Sql& sql) {
    SQLite::Statement query = sql.Query(
        "SELECT sha256, bytes FROM uploads WHERE owner = ? AND sha256 > ? ORDER BY sha256 LIMIT ?",
        owner, after, count);
    while (query.executeStep())
      files.push_back(Stored(query.getColumn(0).getString(), query.getColumn(1).getInt64()));
  }));
  return files;
}

absl::Status FileStore::Delete(const std::string& owner, const std::string& sha256) const {
  ENSIG_RETURN_IF_ERROR(Get(owner, sha256).status());
  ENSIG_RETURN_IF_ERROR(state_.database().Tidy([&](Sql& sql) {
    sql.Run("DELETE FROM uploads WHERE owner = ? AND sha256 = ?", owner, sha256);
  }));
  state_.Release({sha256});
  return absl::OkStatus();
}

}  // namespace ensig
