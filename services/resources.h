#pragma once

#include <cstdint>

// What this process may use, given its CPU affinity and its control group.
namespace ensig {

int AllowedThreads();
int64_t AllowedMemory();

}  // namespace ensig
