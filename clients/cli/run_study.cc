#include <filesystem>

#include "absl/random/random.h"
#include "clients/cli/output_folder.h"
#include "clients/cli/shards.h"
#include "clients/cli/study_calls.h"
#include "ensig/study/request_files.h"
#include "services/sha256.h"

// The commands that start a study and wait for its results.

namespace ensig {
namespace {

namespace fs = std::filesystem;

// The folders that a local command makes before it has any results.
class Workplace {
 public:
  explicit Workplace(const fs::path& out)
      : state_(out / kResumeFolder), existed_(fs::exists(state_)) {
    for (fs::path folder = fs::absolute(out).lexically_normal(); !fs::exists(folder);
         folder = folder.parent_path())
      made_.push_back(folder);
  }

  const fs::path& state() const { return state_; }

  // An interrupted command leaves its work, and a failed one that of an earlier command.
  void Leave(const absl::Status& status) const {
    if (!status.ok() && (existed_ || Interruption().stop_requested())) return;
    std::error_code ignored;
    fs::remove_all(state_, ignored);
    for (const fs::path& folder : made_) fs::remove(folder, ignored);  // Only if it is empty.
  }

 private:
  fs::path state_;
  bool existed_;
  std::vector<fs::path> made_;
};

absl::Status Run(const Connection& connection, const Invocation& invocation) {
  v1::CreateStudyRequest request;
  *request.mutable_spec() = invocation.spec;
  ENSIG_RETURN_IF_ERROR(connection.Share(request, /*with_digests=*/true));
  // A repeated local command finds its study again.
  request.set_request_id(
      connection.is_local()
          ? Sha256::Of(ENSIG_VERSION + WithoutPaths(request.spec()).SerializeAsString())
          : fmt::format("{:x}", absl::Uniform<uint64_t>(absl::BitGen())));
  // Not interruptible: a study that was created must be known, so that it can be cancelled.
  Call call(connection, {});
  v1::CreateStudyResponse response;
  ENSIG_RETURN_IF_ERROR(
      FromGrpc(StudiesStub(connection.channel()).CreateStudy(&call, request, &response)));
  const v1::Study& study = response.study();
  if (!connection.is_local() && !invocation.quiet) fmt::print(stderr, "Study {}\n", study.id());

  absl::Status status = FollowAndDownload(connection, invocation, study);
  if (status.ok())
    return study.spec().has_shard() && !study.spec().dry_run()
               ? NoteShardInputs(invocation, study.spec())
               : status;
  if (absl::IsUnavailable(status)) {
    return absl::UnavailableError(fmt::format("{}; once it is back, run `ensig studies fetch {}`",
                                              std::string(status.message()), study.id()));
  }
  if (!connection.is_local()) {
    Tell(connection, study.id(), &StudiesStub::CancelStudy).IgnoreError();
  } else if (const auto latest = GetStudy(connection, study.id());
             latest.ok() && latest->end().code() != 0) {
    Tell(connection, study.id(), &StudiesStub::DeleteStudy).IgnoreError();
  }
  return status;
}

}  // namespace

absl::Status RunStudy(const Invocation& invocation) {
  if (invocation.out.empty() && !invocation.spec.dry_run())
    return BadInput("--out DIR is required");
  std::optional<Workplace> workplace;
  if (invocation.client.server.empty() && !invocation.spec.dry_run()) {
    ENSIG_RETURN_IF_ERROR(OutputFolder::CheckWritable(invocation.out));
    workplace.emplace(invocation.out);
  }
  auto connection = Connection::Open(invocation, workplace ? workplace->state() : "");
  // Another command is at work in that folder.
  if (absl::IsFailedPrecondition(connection.status())) return connection.status();
  absl::Status status = connection.ok() ? Run(**connection, invocation) : connection.status();
  connection = nullptr;
  if (workplace) workplace->Leave(status);
  return status;
}

}  // namespace ensig
