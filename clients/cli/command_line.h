#pragma once

#include "absl/status/status.h"

namespace ensig {

// Parses the arguments and runs the command. Help and the version count as success.
absl::Status RunCommandLine(int argc, const char* const* argv);

}  // namespace ensig
