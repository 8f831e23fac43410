#include "clients/cli/shards.h"

#include <filesystem>
#include <fstream>
#include <map>

#include "ensig/genome/selection.h"
#include "ensig/report/folder.h"
#include "ensig/study/request_files.h"
#include "ensig/study/shard.h"

namespace ensig {
namespace {

namespace fs = std::filesystem;

constexpr const char* kInputsFile = "shard-inputs.sha256";

std::map<std::string, std::string> PathsByDigest(const fs::path& folder) {
  std::map<std::string, std::string> paths;
  std::ifstream list(folder / kInputsFile);
  for (std::string sha256, path; std::getline(list >> sha256 >> std::ws, path);)
    paths[sha256] = path;
  return paths;
}

}  // namespace

absl::Status NoteShardInputs(const Invocation& invocation, v1::StudySpec resolved) {
  std::map<std::string, fs::path> paths;
  v1::StudySpec given = invocation.spec;
  ENSIG_RETURN_IF_ERROR(ForEachFile(given, [&](const v1::File& file) {
    std::error_code absent;
    if (fs::is_regular_file(file.path(), absent))
      paths[file.name()] = fs::canonical(file.path(), absent);
    return absl::OkStatus();
  }));
  std::string list;
  ENSIG_RETURN_IF_ERROR(ForEachFile(resolved, [&](const v1::File& file) {
    if (paths.contains(file.name()))
      list += fmt::format("{}  {}\n", file.sha256(), paths[file.name()].string());
    return absl::OkStatus();
  }));
  return WriteFile(fs::path(invocation.out) / kInputsFile, list);
}

absl::Status MergeShards(const Invocation& invocation) {
  const v1::File& first = invocation.spec.shards(0);
  ENSIG_ASSIGN_OR_RETURN(const v1::ShardHeader header, ReadShardHeader(SourceOf(first)));
  for (const v1::File& shard : invocation.spec.shards())
    ENSIG_RETURN_IF_ERROR(ReadShardHeader(SourceOf(shard)).status());
  const auto paths = PathsByDigest(fs::path(first.path()).parent_path());
  Invocation merge = invocation;
  merge.spec = header.spec();
  merge.spec.clear_shard();
  // Each input keeps its digest, which the file that is found must have.
  ENSIG_RETURN_IF_ERROR(ForEachFile(merge.spec, [&](v1::File& file) {
    const auto noted = paths.find(file.sha256());
    std::error_code absent;
    file.set_path(noted != paths.end() && fs::exists(noted->second, absent) ? noted->second
                                                                            : file.name());
    return absl::OkStatus();
  }));
  *merge.spec.mutable_shards() = invocation.spec.shards();
  return RunStudy(merge);
}

}  // namespace ensig
