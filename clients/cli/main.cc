#include <malloc.h>

#include <exception>
#include <iostream>

#include "absl/strings/match.h"
#include "absl/synchronization/mutex.h"
#include "clients/cli/command_line.h"
#include "clients/cli/interrupt.h"
#include "ensig/runtime/status.h"

namespace {

int ExitStatus(const absl::Status& status) {
  if (absl::StartsWith(status.message(), ensig::kDiskFull)) return 1;
  switch (status.code()) {
    case absl::StatusCode::kOk:
      return 0;
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kNotFound:
    case absl::StatusCode::kResourceExhausted:
      return 2;
    default:
      return 1;
  }
}

}  // namespace

int main(int argc, char** argv) {
  // Every unit frees and allocates the same matrices; keep their pages instead of faulting anew.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  // Debian builds Abseil with a costly check on every lock that gRPC takes.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  ensig::WatchForInterrupts();
  absl::Status status;
  try {
    status = ensig::RunCommandLine(argc, argv);
  } catch (const std::exception& error) {
    status = absl::InternalError(error.what());
  }
  if (!status.ok() && ensig::Interruption().stop_requested()) {
    status = absl::CancelledError("interrupted");
  }
  if (!status.message().empty()) {
    std::cerr << "ensig: " << (absl::IsUnavailable(status) ? "the server is unavailable: " : "")
              << status.message() << '\n';
  }
  return ExitStatus(status);
}
