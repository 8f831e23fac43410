#pragma once

#include <memory>
#include <string>

#include "ensig/sequence/entries.h"

namespace ensig {

// Entries from BED, narrowPeak, broadPeak, or a table whose header names its columns.
absl::StatusOr<std::unique_ptr<EntryReader>> OpenTableEntries(LineReader lines,
                                                              const std::string& label_column);

}  // namespace ensig
