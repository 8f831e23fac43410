#include "services/database.h"

#include <SQLiteCpp/Transaction.h>
#include <sqlite3.h>

#include "ensig/runtime/status.h"
#include "ensig/text/output_file.h"

namespace ensig {
namespace {

// Exclusive locking lets the log work without shared memory, and so on network file systems.
constexpr const char* kSchema = R"(
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
PRAGMA wal_autocheckpoint = 250;
PRAGMA journal_size_limit = 2097152;
PRAGMA temp_store = MEMORY;
PRAGMA secure_delete = FAST;
PRAGMA foreign_keys = ON;
BEGIN;
CREATE TABLE IF NOT EXISTS uploads (
  owner TEXT, sha256 TEXT, bytes INTEGER, PRIMARY KEY (owner, sha256)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS uploads_by_digest ON uploads (sha256);
-- `plan` is the spec that an unfinished study resumes from, and null once it has ended.
CREATE TABLE IF NOT EXISTS studies (
  id TEXT PRIMARY KEY, owner TEXT, request_id TEXT, version TEXT, plan BLOB, study BLOB);
CREATE INDEX IF NOT EXISTS studies_by_owner ON studies (owner, id);
CREATE INDEX IF NOT EXISTS studies_by_request ON studies (owner, request_id);
CREATE TABLE IF NOT EXISTS events (
  study TEXT REFERENCES studies ON DELETE CASCADE, number INTEGER, event BLOB,
  PRIMARY KEY (study, number)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS checkpoints (
  study TEXT REFERENCES studies ON DELETE CASCADE, contrast INTEGER, checkpoint BLOB);
CREATE INDEX IF NOT EXISTS checkpoints_by_study ON checkpoints (study, contrast);
-- A study's results, and with a null name the inputs that it keeps until it ends.
CREATE TABLE IF NOT EXISTS study_files (
  study TEXT REFERENCES studies ON DELETE CASCADE, name TEXT, sha256 TEXT, bytes INTEGER);
CREATE INDEX IF NOT EXISTS study_files_by_study ON study_files (study, name);
CREATE INDEX IF NOT EXISTS study_files_by_digest ON study_files (sha256);
COMMIT;
)";

}  // namespace

Database::Database(const std::filesystem::path& path, bool durable)
    : database_(path.empty() ? ":memory:" : path.c_str(),
                SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE),
      folder_(path.parent_path()),
      reserve_(durable ? folder_ / "reserve" : "") {
  database_.exec(durable ? "PRAGMA synchronous = NORMAL" : "PRAGMA synchronous = OFF");
  database_.exec(kSchema);
  FillReserve();
}

void Database::FillReserve() const {
  std::error_code ignored;
  if (reserve_.empty() || !HasRoom() || std::filesystem::exists(reserve_, ignored)) return;
  WriteFile(reserve_, std::string(size_t{2} << 20, '.')).IgnoreError();
}

absl::Status Database::Read(Work work) {
  const std::scoped_lock lock(mutex_);
  try {
    Sql sql(database_);
    work(sql);
    return absl::OkStatus();
  } catch (const SQLite::Exception& error) {
    if (error.getErrorCode() == SQLITE_FULL) return WriteError({}, ENOSPC);
    return absl::InternalError(fmt::format("the service's database failed: {}", error.what()));
  }
}

bool Database::HasRoom() const {
  std::error_code unknown;
  const std::filesystem::space_info space = std::filesystem::space(folder_, unknown);
  return space.capacity == 0 || space.available >= uintmax_t{3} << 20;
}

absl::Status Database::Write(Work work) {
  return HasRoom() ? Transact(work) : WriteError({}, ENOSPC);
}

absl::Status Database::Transact(Work work) {
  return Read([&](Sql& sql) {
    SQLite::Transaction transaction(database_);
    work(sql);
    transaction.commit();
  });
}

absl::Status Database::Tidy(Work work) {
  std::error_code ignored;
  if (!HasRoom()) std::filesystem::remove(reserve_, ignored);
  absl::Status status = Transact(work);
  if (reserve_.empty()) return status;
  // In steps, so that the log stays small and other callers get their turns.

  for (bool more = true; more;) {
    more = false;
    Read([&](Sql& sql) {
      database_.exec("PRAGMA incremental_vacuum(200)");
      more = sql.Number("PRAGMA freelist_count") > 0;
      if (!more) database_.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    }).IgnoreError();
  }
  FillReserve();
  return status;
}

}  // namespace ensig
