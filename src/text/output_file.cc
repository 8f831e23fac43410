#include "ensig/text/output_file.h"

#include <cerrno>
#include <system_error>

#include "absl/random/random.h"
#include "ensig/runtime/status.h"

namespace ensig {
absl::Status WriteError(const std::filesystem::path& path, int error) {
  const std::string cause = std::generic_category().message(error);
  if (error == ENOSPC || error == EDQUOT)
    return absl::ResourceExhaustedError(fmt::format("{}: {}", kDiskFull, cause));
  return absl::InternalError(fmt::format("cannot write {}: {}", path.string(), cause));
}

void OutputFile::Close::operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }

void OutputFile::Remove::operator()(const std::filesystem::path* draft) const {
  std::error_code ignored;
  std::filesystem::remove(*draft, ignored);
  delete draft;
}

absl::StatusOr<OutputFile> OutputFile::Create(const std::filesystem::path& folder) {
  const auto draft = folder / fmt::format(".draft-{:x}", absl::Uniform<uint64_t>(absl::BitGen()));
  OutputFile output;
  output.file_.reset(std::fopen(draft.c_str(), "wxe"));
  if (!output.file_) return WriteError(folder, errno);
  output.draft_.reset(new std::filesystem::path(draft));
  return output;
}

void OutputFile::Write(std::string_view bytes) {
  if (error_ == 0 && std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) {
    error_ = errno;
  }
}

absl::Status OutputFile::Finish() {
  if (file_ && std::fclose(file_.release()) != 0) error_ = errno;
  return error_ == 0 ? absl::OkStatus() : WriteError(draft_->parent_path(), error_);
}

absl::Status OutputFile::Commit(const std::filesystem::path& path) {
  ENSIG_RETURN_IF_ERROR(Finish());
  return std::rename(draft_->c_str(), path.c_str()) == 0 ? absl::OkStatus()
                                                         : WriteError(path, errno);
}

absl::Status WriteFile(const std::filesystem::path& path, std::string_view bytes) {
  ENSIG_ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(path.parent_path()));
  file.Write(bytes);
  return file.Commit(path);
}

}  // namespace ensig
