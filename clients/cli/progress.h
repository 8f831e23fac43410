#pragma once

#include <set>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "ensig/v1/events.pb.h"

namespace ensig {

// Fails if standard output takes no more.
absl::Status Print(std::string_view text);

// "no_usable_window" for ROW_STATUS_NO_USABLE_WINDOW.
std::string WordFor(const std::string& enum_value, std::string_view prefix);

void PrintNotes(const google::protobuf::RepeatedPtrField<v1::Note>& notes);

// Shows a study's events: findings on standard output, and progress on standard error, as a bar on
// a terminal and as occasional lines elsewhere.
class ProgressDisplay {
 public:
  ProgressDisplay(bool quiet, bool dry_run);
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay() { ClearBar(); }

  absl::Status Show(const v1::Event& event);

 private:
  void ShowRun(const v1::Event& event);
  void ShowStatus(const std::string& text);
  void ClearBar();

  bool quiet_;
  bool dry_run_;
  bool on_terminal_;
  bool bar_shown_ = false;
  // A study that resumes repeats some events.
  bool prepared_ = false;
  std::set<std::string> concluded_;
  int64_t done_before_ = 0;
  double runs_began_ = 0;
  double next_update_ = 0;
};

}  // namespace ensig
