#include <cstdio>

#include "absl/time/time.h"
#include "clients/cli/connection.h"
#include "clients/cli/output_folder.h"
#include "clients/cli/progress.h"
#include "ensig/text/table_writer.h"
#include "ensig/v1/studies.grpc.pb.h"

namespace ensig {
namespace {

using Stub = v1::StudiesService::Stub;

template <typename Request>
Request About(const std::string& id) {
  Request request;
  request.set_id(id);
  return request;
}

// These calls tidy up after an interrupt, so they ignore it.
template <typename Request, typename Response>
absl::Status Tell(const Connection& connection, const std::string& id,
                  grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*)) {
  grpc::ClientContext call;
  Response response;
  return FromGrpc((Stub(connection.channel()).*method)(&call, About<Request>(id), &response));
}

// Shows the study until its end, and returns that if it is a success.
absl::StatusOr<v1::End> Follow(const Connection& connection, const v1::Study& study, bool quiet,
                               const OutputFolder* folder = nullptr) {
  ProgressDisplay display(quiet, study.spec().dry_run());
  Call call;
  Stub stub(connection.channel());
  v1::End end;
  ENSIG_RETURN_IF_ERROR(ReadAll<v1::WatchStudyResponse>(
      call, *stub.WatchStudy(&call, About<v1::WatchStudyRequest>(study.id())),
      [&](const v1::WatchStudyResponse& response) {
        end = response.event().end();
        // The results matter more than whether anyone still reads the summary.
        display.Show(response.event()).IgnoreError();
        return folder != nullptr ? folder->CheckFree(response.event().prepared().planned_files())
                                 : absl::OkStatus();
      }));
  if (end.code() != 0) {
    return absl::Status(static_cast<absl::StatusCode>(end.code()), end.message());
  }
  return end;
}

absl::Status FollowAndDownload(const Connection& connection, const Invocation& invocation,
                               const v1::Study& study) {
  if (study.spec().dry_run() && invocation.out.empty()) {
    return Follow(connection, study, invocation.quiet).status();
  }
  ENSIG_ASSIGN_OR_RETURN(const OutputFolder folder, OutputFolder::Claim(invocation, study));
  ENSIG_ASSIGN_OR_RETURN(const v1::End end, Follow(connection, study, invocation.quiet, &folder));
  if (end.files().empty()) return absl::OkStatus();
  ENSIG_RETURN_IF_ERROR(folder.Fill(end, [&](const std::string& name, OutputFile& file) {
    auto request = About<v1::DownloadResultRequest>(study.id());
    request.set_name(name);
    Call call;
    Stub stub(connection.channel());
    return ReadAll<v1::DownloadResultResponse>(call, *stub.DownloadResult(&call, request),
                                               [&](const v1::DownloadResultResponse& response) {
                                                 file.Write(response.chunk());
                                                 return absl::OkStatus();
                                               });
  }));
  if (!invocation.quiet) fmt::print(stderr, "Results are in {}\n", invocation.out);
  return absl::OkStatus();
}

absl::StatusOr<v1::Study> GetStudy(const Connection& connection, const std::string& id) {
  Call call;
  v1::GetStudyResponse response;
  ENSIG_RETURN_IF_ERROR(FromGrpc(
      Stub(connection.channel()).GetStudy(&call, About<v1::GetStudyRequest>(id), &response)));
  return response.study();
}

std::string_view StateOf(const v1::Study& study) {
  if (!study.has_end()) return "running";
  if (study.end().code() == grpc::StatusCode::CANCELLED) return "cancelled";
  return study.end().code() == 0 ? "finished" : "failed";
}

}  // namespace

absl::Status RunStudy(const Invocation& invocation) {
  if (invocation.out.empty() && !invocation.spec.dry_run()) {
    return BadInput("--out DIR is required");
  }
  ENSIG_ASSIGN_OR_RETURN(const auto connection, Connection::Open(invocation));
  v1::CreateStudyRequest request;
  *request.mutable_spec() = invocation.spec;
  ENSIG_RETURN_IF_ERROR(connection->Share(request, /*with_digests=*/true));
  // Not interruptible: a study that was created must be known, so that it can be cancelled.
  grpc::ClientContext call;
  v1::CreateStudyResponse response;
  ENSIG_RETURN_IF_ERROR(
      FromGrpc(Stub(connection->channel()).CreateStudy(&call, request, &response)));
  const v1::Study& study = response.study();
  if (!connection->is_local() && !invocation.quiet) fmt::print(stderr, "Study {}\n", study.id());
  absl::Status status = FollowAndDownload(*connection, invocation, study);
  if (!status.ok()) Tell(*connection, study.id(), &Stub::CancelStudy).IgnoreError();
  return status;
}

absl::Status ListStudies(const Invocation& invocation) {
  ENSIG_ASSIGN_OR_RETURN(const auto connection, Connection::Open(invocation));
  TableWriter table;
  table.Row("id", "created", "analysis", "input", "state");
  v1::ListStudiesRequest request;
  for (bool more = true; more; more = !request.page_token().empty()) {
    Call call;
    v1::ListStudiesResponse page;
    ENSIG_RETURN_IF_ERROR(FromGrpc(Stub(connection->channel()).ListStudies(&call, request, &page)));
    for (const v1::Study& study : page.studies()) {
      const absl::Time created = absl::UnixEpoch() + absl::Seconds(study.created());
      table.Row(study.id(), absl::FormatTime("%FT%TZ", created, absl::UTCTimeZone()),
                WordFor(v1::Analysis_Name(study.spec().analysis()), "ANALYSIS_"),
                study.spec().inputs().empty() ? "NA" : study.spec().inputs(0).name(),
                StateOf(study));
    }
    request.set_page_token(page.next_page_token());
  }
  return Print(table.Take());
}

absl::Status WatchStudy(const Invocation& invocation) {
  ENSIG_ASSIGN_OR_RETURN(const auto connection, Connection::Open(invocation));
  ENSIG_ASSIGN_OR_RETURN(const v1::Study study, GetStudy(*connection, invocation.study_id));
  return Follow(*connection, study, invocation.quiet).status();
}

absl::Status FetchStudy(const Invocation& invocation) {
  if (invocation.out.empty()) return BadInput("--out DIR is required");
  ENSIG_ASSIGN_OR_RETURN(const auto connection, Connection::Open(invocation));
  ENSIG_ASSIGN_OR_RETURN(const v1::Study study, GetStudy(*connection, invocation.study_id));
  return FollowAndDownload(*connection, invocation, study);
}

absl::Status CancelStudy(const Invocation& invocation) {
  ENSIG_ASSIGN_OR_RETURN(const auto connection, Connection::Open(invocation));
  return Tell(*connection, invocation.study_id, &Stub::CancelStudy);
}

absl::Status DeleteStudy(const Invocation& invocation) {
  ENSIG_ASSIGN_OR_RETURN(const auto connection, Connection::Open(invocation));
  return Tell(*connection, invocation.study_id, &Stub::DeleteStudy);
}

}  // namespace ensig
