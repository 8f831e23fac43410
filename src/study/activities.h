#pragma once

#include "src/study/inputs.h"

namespace ensig {

// One table as the sets of an atlas.

// A set for each column of activities, with the rows that are 1 or TRUE there, or that pass the
// threshold in `selection.positive`.
absl::StatusOr<std::vector<InputSet>> SetsByActivity(EntryReader& reader, const std::string& file,
                                                     const v1::Selection& selection,
                                                     const Budget& budget, const Context& context,
                                                     Notes& notes);

// A set for each label, or for each that `selection.positive` names.
absl::StatusOr<std::vector<InputSet>> SetsByLabel(InputEntries table,
                                                  const v1::Selection& selection, Notes& notes);

}  // namespace ensig
