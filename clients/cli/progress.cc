#include "clients/cli/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "fmt/format.h"

namespace ensig {
namespace {

size_t TerminalWidth() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string CostInWords(const v1::Prepared& prepared) {
  return fmt::format(
      "The inputs are sound. The study takes {} records, {} model fits and about {} MiB of "
      "memory.\n",
      fmt::group_digits(prepared.cost().records()),
      fmt::group_digits(static_cast<int64_t>(prepared.cost().fits())),
      fmt::group_digits((prepared.estimated_memory_bytes() >> 20) + 1));
}

}  // namespace

absl::Status Print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) {
    return absl::OkStatus();
  }
  // A reader such as `head` has seen enough, which needs no message.
  if (errno == EPIPE) return absl::AbortedError("");
  return absl::InternalError("cannot write to standard output: " +
                             std::generic_category().message(errno));
}

std::string WordFor(const std::string& enum_value, std::string_view prefix) {
  return enum_value.starts_with(prefix) ? absl::AsciiStrToLower(enum_value.substr(prefix.size()))
                                        : "unknown";
}

void PrintNotes(const google::protobuf::RepeatedPtrField<v1::Note>& notes) {
  for (const v1::Note& note : notes) {
    fmt::print(stderr, "note: {} {}\n", fmt::group_digits(note.count()), note.text());
  }
}

ProgressDisplay::ProgressDisplay(bool quiet, bool dry_run)
    : quiet_(quiet), dry_run_(dry_run), on_terminal_(isatty(STDERR_FILENO) != 0) {}

absl::Status ProgressDisplay::Show(const v1::Event& event) {
  if (event.has_run()) {
    ShowRun(event);
  } else if (event.has_progress()) {
    const v1::Progress& progress = event.progress();
    if (progress.stage() == v1::STAGE_RUNS) {
      runs_began_ = event.seconds();
      done_before_ = progress.done();
      if (done_before_ > 0)
        ShowStatus(
            fmt::format("resuming with {} of {} units done", done_before_, progress.total()));
    }
    if (progress.stage() == v1::STAGE_QUEUED)
      ShowStatus("waiting for the server to have memory free");
    if (on_terminal_ && progress.stage() == v1::STAGE_INGESTION) ShowStatus("reading the inputs");
    if (on_terminal_ && progress.stage() == v1::STAGE_ENCODING) {
      ShowStatus(fmt::format("encoding {}/{} records", progress.done(), progress.total()));
    }
  } else {
    if (event.has_prepared() && std::exchange(prepared_, true)) return absl::OkStatus();
    if (event.has_contrast() && !concluded_.insert(event.contrast().contrast()).second)
      return absl::OkStatus();
    ClearBar();
    PrintNotes(event.prepared().notes());
    if (event.has_prepared() && dry_run_) return Print(CostInWords(event.prepared()));
    const auto& finding = event.has_contrast() ? event.contrast().finding() : event.end().finding();
    if (!finding.empty()) return Print(absl::StrJoin(finding, "\n  ") + "\n");
  }
  return absl::OkStatus();
}

void ProgressDisplay::ShowRun(const v1::Event& event) {
  constexpr int kBarCells = 16;
  if (event.seconds() < next_update_) return;
  next_update_ = event.seconds() + (on_terminal_ ? 0.1 : 5);
  const v1::RunFinished& run = event.run();
  const double share =
      static_cast<double>(run.progress().done()) / static_cast<double>(run.progress().total());
  const double each =
      (event.seconds() - runs_began_) /
      static_cast<double>(std::max<int64_t>(1, run.progress().done() - done_before_));
  const absl::Duration left = absl::Ceil(
      absl::Seconds(each * static_cast<double>(run.progress().total() - run.progress().done())),
      absl::Seconds(1));
  const std::string bar =
      on_terminal_
          ? fmt::format("[{:<{}}] ", std::string(static_cast<size_t>(share * kBarCells), '#'),
                        kBarCells)
          : "";
  ShowStatus(fmt::format("{}{:3.0f}%, {} left; {} run {}: AUROC {:.3f} so far {}", bar, 100 * share,
                         absl::FormatDuration(left), run.contrast(), run.run(), run.running_auroc(),
                         absl::StrJoin(run.running_signature(), " ")));
}

void ProgressDisplay::ShowStatus(const std::string& text) {
  if (quiet_) return;
  bar_shown_ = on_terminal_;
  if (on_terminal_) {
    fmt::print(stderr, "\r{:.{}}\x1b[K", text, TerminalWidth() - 1);
  } else {
    fmt::print(stderr, "{}\n", text);
  }
}

void ProgressDisplay::ClearBar() {
  if (std::exchange(bar_shown_, false)) static_cast<void>(std::fputs("\r\x1b[K", stderr));
}

}  // namespace ensig
