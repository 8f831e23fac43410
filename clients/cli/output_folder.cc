#include "clients/cli/output_folder.h"

#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/message_differencer.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <sstream>

#include "ensig/report/folder.h"
#include "ensig/study/request_files.h"
#include "ensig/text/line_reader.h"

namespace ensig {
namespace {

namespace fs = std::filesystem;

// A name from a server or an earlier summary must not lead out of the folder.
bool IsPlainName(const std::string& name) {
  return !name.empty() && name.front() != '.' && name.find('/') == std::string::npos;
}

std::optional<v1::Summary> ReadSummary(const fs::path& folder) {
  std::ostringstream json;
  json << std::ifstream(folder / kSummaryFile).rdbuf();
  google::protobuf::util::JsonParseOptions options;
  options.ignore_unknown_fields = true;
  v1::Summary summary;
  const bool parsed =
      google::protobuf::util::JsonStringToMessage(json.str(), &summary, options).ok();
  return parsed && summary.has_study() ? std::optional(summary) : std::nullopt;
}

bool IsInput(const fs::path& path, v1::StudySpec spec) {
  bool found = false;
  ForEachFile(spec, [&](const v1::File& file) {
    std::error_code ignored;
    found = found || fs::equivalent(path, file.path(), ignored);
    return absl::OkStatus();
  }).IgnoreError();
  return found;
}

}  // namespace

absl::Status OutputFolder::CheckWritable(const fs::path& path) {
  fs::path existing = fs::absolute(path);
  std::error_code ignored;
  while (!fs::exists(existing, ignored)) existing = existing.parent_path();
  if (fs::is_directory(existing) && access(existing.c_str(), W_OK | X_OK) == 0) {
    return absl::OkStatus();
  }
  return BadInput("--out {} cannot be written: {} is not a writable folder", path.string(),
                  existing.string());
}

absl::StatusOr<OutputFolder> OutputFolder::Claim(const Invocation& invocation,
                                                 const v1::Study& study) {
  OutputFolder folder;
  folder.invocation_ = &invocation;
  folder.path_ = invocation.out;
  ENSIG_RETURN_IF_ERROR(CheckWritable(folder.path_));
  std::optional<v1::Summary> earlier = ReadSummary(folder.path_ / kResumeFolder);
  if (!earlier) earlier = ReadSummary(folder.path_);
  if (earlier) {
    const bool is_same = IsSameStudy(earlier->study(), study.spec()) &&
                         google::protobuf::util::MessageDifferencer::Equals(
                             earlier->study().shard(), study.spec().shard());
    if (!invocation.overwrite && !is_same) {
      return BadInput("{} holds another study's results; choose another --out, or add --overwrite",
                      invocation.out);
    }
    folder.earlier_files_.emplace(kSummaryFile);
    for (const std::string& name : earlier->files()) {
      if (IsPlainName(name) && !IsInput(folder.path_ / name, invocation.spec)) {
        folder.earlier_files_.insert(name);
      }
    }
  }
  ENSIG_RETURN_IF_ERROR(folder.CheckFree(study.planned_files()));
  return folder;
}

absl::Status OutputFolder::CheckFree(
    const google::protobuf::RepeatedPtrField<std::string>& names) const {
  for (const std::string& name : names) {
    const fs::path path = path_ / name;
    if (!fs::exists(path)) continue;
    if (IsInput(path, invocation_->spec)) {
      return BadInput("the results would replace the input {}; choose another --out",
                      path.string());
    }
    if (!invocation_->overwrite && !earlier_files_.contains(name)) {
      return BadInput("{} already exists; choose another --out, or add --overwrite", path.string());
    }
  }
  return absl::OkStatus();
}

absl::Status OutputFolder::Fill(
    const v1::End& end,
    absl::FunctionRef<absl::Status(const std::string&, OutputFile&)> download) const {
  fs::create_directories(path_);
  // A local command's drafts go with the rest of its unfinished work.
  const fs::path resume = path_ / kResumeFolder;
  const bool is_local = invocation_->client.server.empty();
  std::vector<OutputFile> drafts;
  for (const std::string& name : end.files()) {
    if (!IsPlainName(name)) return absl::InternalError("the server named a result " + Quoted(name));
    ENSIG_ASSIGN_OR_RETURN(OutputFile draft, OutputFile::Create(is_local ? resume : path_));
    ENSIG_RETURN_IF_ERROR(download(name, draft));
    ENSIG_RETURN_IF_ERROR(draft.Finish());
    drafts.push_back(std::move(draft));
  }
  for (const std::string& name : earlier_files_) {
    if (std::ranges::count(end.files(), name) == 0) fs::remove(path_ / name);
  }
  // The summary comes last, as the sign that all is there. If the command is killed before that, a
  // repetition must know which of the files are its own.
  if (is_local)
    fs::copy_file(drafts.back().draft(), resume / kSummaryFile,
                  fs::copy_options::overwrite_existing);
  for (int i = 0; i < end.files_size(); ++i) {
    ENSIG_RETURN_IF_ERROR(drafts[i].Commit(path_ / end.files(i)));
  }
  return absl::OkStatus();
}

}  // namespace ensig
