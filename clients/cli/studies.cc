#include <cstdio>

#include "absl/time/time.h"
#include "clients/cli/progress.h"
#include "clients/cli/study_calls.h"
#include "ensig/text/table_writer.h"

// The `studies` commands.

namespace ensig {
namespace {

std::string_view StateOf(const v1::Study& study) {
  if (!study.has_end()) return "running";
  if (study.end().code() == grpc::StatusCode::CANCELLED) return "cancelled";
  return study.end().code() == 0 ? "finished" : "failed";
}

}  // namespace

absl::Status ListStudies(const Invocation& invocation) {
  ENSIG_ASSIGN_OR_RETURN(const auto connection, Connection::Open(invocation));
  TableWriter table;
  table.Row("id", "created", "analysis", "input", "state");
  v1::ListStudiesRequest request;
  for (bool more = true; more; more = !request.page_token().empty()) {
    Call call(*connection);
    v1::ListStudiesResponse page;
    ENSIG_RETURN_IF_ERROR(
        FromGrpc(StudiesStub(connection->channel()).ListStudies(&call, request, &page)));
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
  return FollowAndDownload(*connection, invocation, study);
}

absl::Status FetchStudy(const Invocation& invocation) {
  if (invocation.out.empty()) return BadInput("--out DIR is required");
  ENSIG_ASSIGN_OR_RETURN(const auto connection, Connection::Open(invocation));
  ENSIG_ASSIGN_OR_RETURN(const v1::Study study, GetStudy(*connection, invocation.study_id));
  return FollowAndDownload(*connection, invocation, study);
}

absl::Status CancelStudy(const Invocation& invocation) {
  ENSIG_ASSIGN_OR_RETURN(const auto connection, Connection::Open(invocation));
  return Tell(*connection, invocation.study_id, &StudiesStub::CancelStudy);
}

absl::Status DeleteStudy(const Invocation& invocation) {
  ENSIG_ASSIGN_OR_RETURN(const auto connection, Connection::Open(invocation));
  return Tell(*connection, invocation.study_id, &StudiesStub::DeleteStudy);
}

}  // namespace ensig
