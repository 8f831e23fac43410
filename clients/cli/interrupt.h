#pragma once

#include <chrono>
#include <functional>
#include <stop_token>

namespace ensig {

// Turns SIGINT, SIGTERM and SIGHUP into a stop request. Call it before any other thread starts.
// If the program has not ended soon after, it is ended by force.
void WatchForInterrupts();

std::stop_token Interruption();

void AwaitInterrupt();

// So that a server ends with the program that started it, however that ends.
void InterruptAtEndOfInput();

// Sets, or with an empty function clears, what must be done before a forced end, and how long
// after the signal that comes.
void BeforeForcedExit(std::function<void()> clean_up,
                      std::chrono::seconds delay = std::chrono::seconds(2));

}  // namespace ensig
