#include "services/study_store.h"

#include "ensig/runtime/status.h"
#include "ensig/study/request_files.h"
#include "ensig/text/line_reader.h"
#include "services/sha256.h"

namespace ensig {
namespace {

template <typename Message, typename... Values>
absl::StatusOr<std::vector<Message>> Select(Database& database, const char* text,
                                            const Values&... values) {
  std::vector<Message> messages;
  ENSIG_RETURN_IF_ERROR(database.Read([&](Sql& sql) {
    for (const std::string& bytes : sql.Texts(text, values...))
      messages.push_back(Parsed<Message>(bytes));
  }));
  return messages;
}

}  // namespace

absl::Status StudyStore::Add(const std::string& owner, const v1::Study& study,
                             v1::StudySpec plan) const {
  return state_.database().Write([&](Sql& sql) {
    sql.Run("INSERT INTO studies VALUES (?, ?, ?, ?, ?, ?)", study.id(), owner, study.request_id(),
            std::string(ENSIG_VERSION), plan, study);
    ForEachFile(plan, [&](const v1::File& file) {
      if (file.path().empty())
        sql.Run("INSERT INTO study_files VALUES (?, NULL, ?, 0)", study.id(), file.sha256());
      return absl::OkStatus();
    }).IgnoreError();
  });
}

absl::StatusOr<v1::Study> StudyStore::Get(const std::string& owner, const std::string& id) const {
  ENSIG_ASSIGN_OR_RETURN(
      std::vector<v1::Study> found,
      Select<v1::Study>(state_.database(), "SELECT study FROM studies WHERE owner = ? AND id = ?",
                        owner, id));
  if (found.empty()) return absl::NotFoundError(fmt::format("no study has the id {}", Quoted(id)));
  return std::move(found.front());
}

absl::StatusOr<std::vector<v1::Study>> StudyStore::OfRequest(const std::string& owner,
                                                             const std::string& request_id) const {
  if (request_id.empty()) return std::vector<v1::Study>();
  return Select<v1::Study>(state_.database(),
                           "SELECT study FROM studies WHERE owner = ? AND request_id = ?", owner,
                           request_id);
}

absl::StatusOr<std::vector<v1::Study>> StudyStore::List(const std::string& owner,
                                                        const std::string& after, int count) const {
  return Select<v1::Study>(
      state_.database(), "SELECT study FROM studies WHERE owner = ? AND id > ? ORDER BY id LIMIT ?",
      owner, after, count);
}

absl::StatusOr<std::string> StudyStore::FindResult(const std::string& owner, const std::string& id,
                                                   const std::string& name) const {
  std::vector<std::string> digests;
  ENSIG_RETURN_IF_ERROR(state_.database().Read([&](Sql& sql) {
    digests = sql.Texts(
        "SELECT sha256 FROM studies JOIN study_files AS f ON f.study = id WHERE id = ? AND owner = "
        "? AND plan IS NULL AND name = ?",
        id, owner, name);
  }));
  if (!digests.empty()) return digests.front();
  ENSIG_ASSIGN_OR_RETURN(const v1::Study study, Get(owner, id));
  if (!study.has_end()) return absl::FailedPreconditionError("the study is still running");
  return InField("name",
                 absl::NotFoundError(fmt::format("the study has no result {}", Quoted(name))));
}

absl::Status StudyStore::Remove(const std::string& id) const {
  std::vector<std::string> digests;
  ENSIG_RETURN_IF_ERROR(state_.database().Tidy([&](Sql& sql) {
    digests = sql.Texts("SELECT sha256 FROM study_files WHERE study = ?", id);
    sql.Run("DELETE FROM studies WHERE id = ?", id);
  }));
  state_.Release(digests);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<StudyStore::Unfinished>> StudyStore::AllUnfinished() const {
  std::vector<Unfinished> all;
  ENSIG_RETURN_IF_ERROR(state_.database().Read([&](Sql& sql) {
    SQLite::Statement query =
        sql.Query("SELECT owner, study, plan FROM studies WHERE plan IS NOT NULL ORDER BY id");
    while (query.executeStep()) {
      all.push_back({query.getColumn(0).getString(),
                     Parsed<v1::Study>(query.getColumn(1).getString()),
                     Parsed<v1::StudySpec>(query.getColumn(2).getString())});
    }
  }));
  return all;
}

absl::StatusOr<int64_t> StudyStore::Reopen(const std::string& id) const {
  int64_t last = 0;
  ENSIG_RETURN_IF_ERROR(state_.database().Write([&](Sql& sql) {
    if (sql.Run("UPDATE studies SET version = ?2 WHERE id = ?1 AND version <> ?2", id,
                std::string(ENSIG_VERSION)) > 0) {
      sql.Run("DELETE FROM checkpoints WHERE study = ?", id);
    }
    last = sql.Number("SELECT max(number) FROM events WHERE study = ?", id);
  }));
  return last;
}

absl::Status StudyStore::ReadCheckpoints(const std::string& id,
                                         StudyOrder::TakeCheckpoint take) const {
  ENSIG_ASSIGN_OR_RETURN(
      std::vector<v1::Checkpoint> all,
      Select<v1::Checkpoint>(state_.database(),
                             "SELECT checkpoint FROM checkpoints WHERE study = ?", id));
  for (v1::Checkpoint& checkpoint : all) ENSIG_RETURN_IF_ERROR(take(std::move(checkpoint)));
  return absl::OkStatus();
}

absl::Status StudyStore::Append(const std::string& id, const v1::Event& event,
                                std::span<const CheckpointPointer> checkpoints) const {
  return state_.database().Write([&](Sql& sql) {
    sql.Run("INSERT INTO events VALUES (?, ?, ?)", id, event.number(), event);
    for (const CheckpointPointer& checkpoint : checkpoints) {
      if (checkpoint->has_outcome())
        sql.Run("DELETE FROM checkpoints WHERE study = ? AND contrast = ?", id,
                checkpoint->contrast());
      sql.Run("INSERT INTO checkpoints VALUES (?, ?, ?)", id, checkpoint->contrast(), *checkpoint);
    }
  });
}

absl::StatusOr<std::vector<v1::Event>> StudyStore::EventsAfter(const std::string& id,
                                                               int64_t after) const {
  return Select<v1::Event>(
      state_.database(),
      "SELECT event FROM events WHERE study = ? AND number > ? ORDER BY number LIMIT 256", id,
      after);
}

absl::Status StudyStore::KeepResult(const std::string& id,
                                    const std::filesystem::path& draft) const {
  ENSIG_ASSIGN_OR_RETURN(const std::string sha256, Sha256::OfFile(draft));
  const auto bytes = static_cast<int64_t>(std::filesystem::file_size(draft));
  const std::string name = draft.filename();
  return state_.Keep(draft, sha256, [&](Sql& sql) {
    sql.Run("DELETE FROM study_files WHERE study = ? AND name = ?", id, name);
    sql.Run("INSERT INTO study_files VALUES (?, ?, ?, ?)", id, name, sha256, bytes);
  });
}

absl::Status StudyStore::End(const v1::Study& study, const v1::Event& last) const {
  const std::string& id = study.id();
  std::vector<std::string> digests;
  ENSIG_RETURN_IF_ERROR(state_.database().Tidy([&](Sql& sql) {
    sql.Run("DELETE FROM checkpoints WHERE study = ?", id);
    digests = sql.Texts(
        "DELETE FROM study_files WHERE study = ? AND (name IS NULL OR ? <> 0) RETURNING sha256", id,
        study.end().code());
    sql.Run("INSERT INTO events VALUES (?, ?, ?)", id, last.number(), last);
    sql.Run("UPDATE studies SET plan = NULL, study = ? WHERE id = ?", study, id);
  }));
  state_.Release(digests);
  return absl::OkStatus();
}

}  // namespace ensig
