#include "clients/cli/interrupt.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <semaphore>
#include <thread>

namespace ensig {
namespace {

struct Interrupts {
  std::stop_source source;
  std::mutex mutex;
  std::function<void()> clean_up;
  std::atomic<std::chrono::seconds> delay = std::chrono::seconds(2);
};

// Never destroyed, since the watching thread outlives main().
Interrupts& State() {
  static auto* const kState = new Interrupts;
  return *kState;
}

}  // namespace

void WatchForInterrupts() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  // Unless the user ran us under nohup.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) {
    static_cast<void>(std::signal(SIGHUP, SIG_DFL));
    sigaddset(&signals, SIGHUP);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // A closed pipe then fails the write, and the temporary folder is still removed.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  std::thread([signals] {
    int signal = 0;
    sigwait(&signals, &signal);
    State().source.request_stop();
    std::this_thread::sleep_for(State().delay.load());
    const std::scoped_lock lock(State().mutex);
    if (State().clean_up) State().clean_up();
    std::_Exit(1);
  }).detach();
}

std::stop_token Interruption() { return State().source.get_token(); }

void AwaitInterrupt() {
  std::binary_semaphore interrupted(0);
  const std::stop_callback wake(Interruption(), [&] { interrupted.release(); });
  interrupted.acquire();
}

void InterruptAtEndOfInput() {
  std::thread([] {
    for (char byte = 0; read(STDIN_FILENO, &byte, 1) > 0;) continue;
    kill(getpid(), SIGTERM);
  }).detach();
}

void BeforeForcedExit(std::function<void()> clean_up, std::chrono::seconds delay) {
  State().delay = delay;
  const std::scoped_lock lock(State().mutex);
  State().clean_up = std::move(clean_up);
}

}  // namespace ensig
