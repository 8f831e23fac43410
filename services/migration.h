#pragma once

#include "services/state_folder.h"

namespace ensig {

// Takes the uploads and ended studies of state format 1 into the database, as those of the caller
// without a name. It leaves the old files, and can be repeated after a crash.
absl::Status MigrateFormat1(StateFolder& state);

}  // namespace ensig
