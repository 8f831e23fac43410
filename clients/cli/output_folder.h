#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "absl/functional/function_ref.h"
#include "clients/cli/invocation.h"
#include "ensig/text/output_file.h"
#include "ensig/v1/studies.pb.h"

namespace ensig {

// Inside --out, where a local command keeps its finished work until its results are in place.
inline constexpr const char* kResumeFolder = ".ensig-resume";

// The user's --out folder. It never replaces an input, and replaces anything but an earlier run of
// the same study only with --overwrite.
class OutputFolder {
 public:
  static absl::Status CheckWritable(const std::filesystem::path& path);
  // Changes nothing yet.
  static absl::StatusOr<OutputFolder> Claim(const Invocation& invocation, const v1::Study& study);

  // Refuses results that would replace what must stay.
  absl::Status CheckFree(const google::protobuf::RepeatedPtrField<std::string>& names) const;

  // Downloads all the files before it puts any in place, then removes an earlier study's others.
  absl::Status Fill(
      const v1::End& end,
      absl::FunctionRef<absl::Status(const std::string& name, OutputFile& file)> download) const;

 private:
  const Invocation* invocation_ = nullptr;
  std::filesystem::path path_;
  std::set<std::string> earlier_files_;
};

}  // namespace ensig
