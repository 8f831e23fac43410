#pragma once

#include <functional>
#include <stop_token>

namespace ensig {

// Turns SIGINT, SIGTERM and SIGHUP into a stop request. Call it before any other thread starts.
// If the program has not ended two seconds later, it is ended by force.
void WatchForInterrupts();

std::stop_token Interruption();

void AwaitInterrupt();

// Sets, or with an empty function clears, what must be done before a forced end.
void BeforeForcedExit(std::function<void()> clean_up);

}  // namespace ensig
