#include "clients/cli/study_calls.h"

#include "clients/cli/output_folder.h"
#include "clients/cli/progress.h"

namespace ensig {
namespace {

// Returns the study's end if it is a success. `folder` may be null.
absl::StatusOr<v1::End> Follow(const Connection& connection, const v1::Study& study, bool quiet,
                               const OutputFolder* folder) {
  ProgressDisplay display(quiet, study.spec().dry_run());
  int64_t seen = 0;
  v1::End end;
  const auto take = [&](const v1::WatchStudyResponse& response) {
    seen = response.event().number();
    end = response.event().end();
    // The results matter more than whether anyone still reads the summary.
    display.Show(response.event()).IgnoreError();
    return folder != nullptr ? folder->CheckFree(response.event().prepared().planned_files())
                             : absl::OkStatus();
  };
  const auto watch = [&] {
    v1::WatchStudyRequest request;
    request.set_id(study.id());
    request.set_after(seen);
    Call call(connection);
    StudiesStub stub(connection.channel());
    return ReadAll<v1::WatchStudyResponse>(call, *stub.WatchStudy(&call, request), take);
  };
  ENSIG_RETURN_IF_ERROR(connection.Persist(watch, seen));
  if (end.code() != 0)
    return absl::Status(static_cast<absl::StatusCode>(end.code()), end.message());
  return end;
}

absl::Status Download(const Connection& connection, const std::string& id, const std::string& name,
                      OutputFile& file) {
  int64_t bytes = 0;
  const auto download = [&] {
    v1::DownloadResultRequest request;
    request.set_id(id);
    request.set_name(name);
    request.set_offset(bytes);
    Call call(connection);
    StudiesStub stub(connection.channel());
    return ReadAll<v1::DownloadResultResponse>(call, *stub.DownloadResult(&call, request),
                                               [&](const v1::DownloadResultResponse& response) {
                                                 file.Write(response.chunk());
                                                 bytes += std::ssize(response.chunk());
                                                 return absl::OkStatus();
                                               });
  };
  return connection.Persist(download, bytes);
}

}  // namespace

absl::StatusOr<v1::Study> GetStudy(const Connection& connection, const std::string& id) {
  Call call(connection);
  v1::GetStudyRequest request;
  request.set_id(id);
  v1::GetStudyResponse response;
  ENSIG_RETURN_IF_ERROR(
      FromGrpc(StudiesStub(connection.channel()).GetStudy(&call, request, &response)));
  return response.study();
}

absl::Status FollowAndDownload(const Connection& connection, const Invocation& invocation,
                               const v1::Study& study) {
  if (invocation.out.empty()) return Follow(connection, study, invocation.quiet, nullptr).status();
  ENSIG_ASSIGN_OR_RETURN(const OutputFolder folder, OutputFolder::Claim(invocation, study));
  ENSIG_ASSIGN_OR_RETURN(const v1::End end, Follow(connection, study, invocation.quiet, &folder));
  if (end.files().empty()) return absl::OkStatus();
  ENSIG_RETURN_IF_ERROR(folder.Fill(end, [&](const std::string& name, OutputFile& file) {
    return Download(connection, study.id(), name, file);
  }));
  if (!invocation.quiet) fmt::print(stderr, "Results are in {}\n", invocation.out);
  return absl::OkStatus();
}

}  // namespace ensig
