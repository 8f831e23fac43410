#pragma once

#include "ensig/study/study.h"

namespace ensig {

// What each member of a contrast takes: its row and its group.
inline constexpr int64_t kMemberBytes = 8;

// The refusal for work that needs `bytes`, if that is more than the budget.
absl::Status CheckMemory(int64_t bytes, const Budget& budget);

// Estimates a planned study's peak memory, and sets how many fits may run at once.
absl::Status FitToBudget(Study& study, int64_t genome_bytes, const Budget& budget);

}  // namespace ensig
