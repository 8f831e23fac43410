#include "services/migration.h"

#include <fstream>

#include "ensig/runtime/status.h"
#include "services/study_store.h"

namespace ensig {

absl::Status MigrateFormat1(StateFolder& state) {
  namespace fs = std::filesystem;
  // Until the first study is in, the folder holds only uploads.
  ENSIG_RETURN_IF_ERROR(state.database().Write([&](Sql& sql) {
    if (sql.Number("SELECT count(*) FROM studies") > 0) return;
    for (const auto& entry : fs::directory_iterator(state.FileOf(""))) {
      const std::string name = entry.path().filename();
      if (!name.starts_with('.'))
        sql.Run("REPLACE INTO uploads VALUES ('', ?, ?)", name,
                static_cast<int64_t>(entry.file_size()));
    }
  }));
  StudyStore studies(state);
  for (const auto& entry : fs::directory_iterator(state.root() / "studies")) {
    std::ifstream file(entry.path() / "study.pb", std::ios::binary);
    if (!file) continue;
    v1::StudyRecord record;
    if (!record.ParseFromIstream(&file))
      return absl::DataLossError(entry.path().string() + "/study.pb is damaged");
    const v1::Study& study = record.study();
    ENSIG_RETURN_IF_ERROR(state.database().Write([&](Sql& sql) {
      sql.Run("REPLACE INTO studies VALUES (?, '', ?, '', NULL, ?)", study.id(), study.request_id(),
              study);
      for (const v1::Event& event : record.events())
        sql.Run("REPLACE INTO events VALUES (?, ?, ?)", study.id(), event.number(), event);
    }));
    for (const std::string& name : study.end().files()) {
      fs::copy_file(entry.path() / "results" / name, state.drafts() / name);
      ENSIG_RETURN_IF_ERROR(studies.KeepResult(study.id(), state.drafts() / name));
    }
  }
  return absl::OkStatus();
}

}  // namespace ensig
