#include "services/file_store.h"

#include <set>

#include "ensig/runtime/status.h"
#include "ensig/study/request_files.h"
#include "ensig/text/line_reader.h"
#include "ensig/text/output_file.h"
#include "ensig/text/table_writer.h"
#include "services/sha256.h"

namespace ensig {
namespace {

bool IsDigest(const std::string& text) {
  return text.size() == 64 && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

}  // namespace

absl::StatusOr<v1::StoredFile> FileStore::Add(
    absl::FunctionRef<absl::StatusOr<bool>(std::string&)> next) const {
  ENSIG_ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(folder_));
  Sha256 digest;
  for (std::string chunk;;) {
    ENSIG_ASSIGN_OR_RETURN(const bool more, next(chunk));
    if (!more) break;
    digest.Add(chunk);
    file.Write(chunk);
  }
  const std::string sha256 = digest.Finish();
  ENSIG_RETURN_IF_ERROR(file.Commit(folder_ / sha256));
  return Get(sha256);
}

absl::StatusOr<v1::StoredFile> FileStore::Get(const std::string& sha256) const {
  if (!IsDigest(sha256)) {
    return BadInput("sha256 must be 64 lower-case hexadecimal digits, not {}", Quoted(sha256));
  }
  std::error_code error;
  v1::StoredFile file;
  file.set_sha256(sha256);
  file.set_bytes(static_cast<int64_t>(std::filesystem::file_size(folder_ / sha256, error)));
  if (error) return absl::NotFoundError(fmt::format("no file {} has been uploaded", sha256));
  return file;
}

std::vector<v1::StoredFile> FileStore::List(const std::string& after, int count) const {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    names.insert(entry.path().filename());
  }
  std::vector<v1::StoredFile> files;
  for (auto name = names.upper_bound(after); name != names.end() && std::ssize(files) < count;
       ++name) {
    if (const auto file = Get(*name); file.ok()) files.push_back(*file);
  }
  return files;
}

absl::Status FileStore::Delete(const std::string& sha256) const {
  ENSIG_RETURN_IF_ERROR(Get(sha256).status());
  std::filesystem::remove(folder_ / sha256);
  return absl::OkStatus();
}

absl::Status FileStore::Locate(google::protobuf::Message& request) const {
  return ForEachFile(request, [&](v1::File& file) -> absl::Status {
    ENSIG_RETURN_IF_ERROR(CheckRange("the length of a file's name", file.name().size(), 0U, 4096U));
    file.set_name(file.name().empty() ? file.sha256().substr(0, 12) : PlainText(file.name()));
    if (!file.path().empty()) {
      return allow_paths_ ? absl::OkStatus()
                          : absl::PermissionDeniedError(
                                "this server takes no path; upload the file and give its sha256");
    }
    if (!file.study().empty()) {
      ENSIG_ASSIGN_OR_RETURN(*file.mutable_path(), find_result_(file.study(), file.name()));
      return absl::OkStatus();
    }
    ENSIG_RETURN_IF_ERROR(Get(file.sha256()).status());
    file.set_path(folder_ / file.sha256());
    return absl::OkStatus();
  });
}

}  // namespace ensig
