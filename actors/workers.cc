#include "actors/workers.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <limits>
#include <map>
#include <new>
#include <vector>

namespace ensig {
namespace {

using Worker = Accepts<Submit>;

Worker::behavior_type WorkerBehavior(Worker::pointer /*self*/, const Dispatcher& dispatcher,
                                     int index) {
  return {[dispatcher, index](Submit& work) {
    std::exchange(work.task, nullptr)();
    Send(dispatcher, WorkerFree{index, work.client});
  }};
}

class DispatcherActor final : public Dispatcher::base {
 public:
  DispatcherActor(caf::actor_config& config, int threads)
      : Dispatcher::base(config), threads_(threads) {}

  behavior_type make_behavior() override {
    return {
        [this](Submit& work) {
          clients_[work.client].waiting.emplace(work.priority, std::move(work.task));
          Assign();
        },
        [this](Drain& drain) {
          Client& client = clients_[drain.client];
          client.waiting.clear();
          client.drained = std::move(drain.done);
          ForgetIfIdle(drain.client);
        },
        [this](const WorkerFree& free) {
          idle_.push_back(free.worker);
          --clients_[free.client].running;
          started_.erase(free.worker);
          ForgetIfIdle(free.client);
          Assign();
        },
        [this](LookAgain) {
          reminded_ = false;
          Assign();
        },
    };
  }

  void on_exit() override {
    for (const Worker& worker : std::exchange(workers_, {})) Dismiss(worker);
    clients_.clear();
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct Client {
    std::multimap<int64_t, std::function<void()>> waiting;
    int running = 0;
    int64_t last_turn = 0;
    std::function<void()> drained;
  };

  void ForgetIfIdle(int64_t id) {
    const Client& client = clients_[id];
    if (client.running > 0 || !client.waiting.empty()) return;
    if (client.drained) client.drained();
    clients_.erase(id);
  }

  bool GetsSpare(const Client& client) {
    constexpr std::chrono::milliseconds kLong(200);
    if (client.running > 0 || std::ssize(started_) >= int64_t{2} * threads_) return false;
    const auto is_long = [now = Clock::now(), kLong](const auto& task) {
      return now - task.second > kLong;
    };
    if (std::ranges::all_of(started_, is_long)) return true;
    if (!std::exchange(reminded_, true)) Remind(this, kLong / 4, LookAgain{});
    return false;
  }

  void Assign() {
    while (!clients_.empty()) {
      auto& [id, client] = *std::ranges::min_element(clients_, {}, [](const auto& entry) {
        return std::tuple(entry.second.waiting.empty(), entry.second.running,
                          entry.second.last_turn);
      });
      if (client.waiting.empty() || (std::ssize(started_) >= threads_ && !GetsSpare(client)))
        return;
      if (idle_.empty()) {
        idle_.push_back(static_cast<int>(workers_.size()));
        workers_.push_back(spawn<caf::detached>(WorkerBehavior, Dispatcher(this), idle_.back()));
      }
      started_[idle_.back()] = Clock::now();
      ++client.running;
      client.last_turn = ++turns_;
      Send(workers_[idle_.back()],
           Submit{.client = id,
                  .task = std::move(client.waiting.extract(client.waiting.begin()).mapped())});
      idle_.pop_back();
    }
  }

  int threads_;

  bool reminded_ = false;
  std::map<int, Clock::time_point> started_;  // For each busy worker.
  std::vector<Worker> workers_;               // Started when first needed.
  std::vector<int> idle_;
  std::map<int64_t, Client> clients_;
  int64_t turns_ = 0;
};

// A loop that its caller starts at once, and that free workers join. So it never waits for a
// worker, only for indices that are already running.
class SharedLoop {
 public:
  SharedLoop(int64_t count, Context::Body body) : count_(count), left_(count), body_(body) {}

  void Join() {
    for (int64_t index = next_++; index < count_; index = next_++) {
      try {
        body_(index);
      } catch (...) {
        if (!failed_.exchange(true)) failure_ = std::current_exception();
      }
      if (--left_ == 0) left_.notify_all();
    }
  }

  void Await() const {
    for (int64_t left = left_; left > 0; left = left_) left_.wait(left);
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  int64_t count_;
  std::atomic<int64_t> next_ = 0;
  std::atomic<int64_t> left_;
  Context::Body body_;  // Dangles once every index is done, and is then never called.
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

int64_t NewClient() {
  static std::atomic<int64_t> count = 0;
  return ++count;
}

}  // namespace

Dispatcher SpawnDispatcher(caf::actor_system& system, int threads) {
  return system.spawn<DispatcherActor>(threads);
}

WorkShare::WorkShare(Dispatcher dispatcher, int threads)
    : dispatcher_(std::move(dispatcher)), threads_(threads), client_(NewClient()) {}

void WorkShare::Stop(std::function<void()> done) const {
  stop_.request_stop();
  Send(dispatcher_, Drain{client_, std::move(done)});
}

void WorkShare::Run(int64_t priority, std::function<void(absl::Status)> on_error,
                    std::function<absl::Status(const Context&)> work) const {
  Send(dispatcher_, Submit{client_, priority,
                           [share = *this, on_error = std::move(on_error), work = std::move(work)] {
                             const Context context(share.stop_.get_token(),
                                                   [&](int64_t count, Context::Body body) {
                                                     share.ParallelFor(count, body);
                                                   });
                             if (context.stopped()) return;
                             absl::Status status;
                             try {
                               status = work(context);
                             } catch (const std::bad_alloc&) {
                               status = absl::InternalError("out of memory");
                             } catch (const std::exception& error) {
                               status = absl::InternalError(error.what());
                             }
                             if (!status.ok() && !context.stopped()) on_error(status);
                           }});
}

void WorkShare::ParallelFor(int64_t count, Context::Body body) const {
  const auto loop = std::make_shared<SharedLoop>(count, body);
  // Helpers come last: a worker does more good on a task of its own.
  for (int64_t helper = 1; helper < std::min<int64_t>(count, threads_); ++helper) {
    Send(dispatcher_,
         Submit{client_, std::numeric_limits<int64_t>::max(), [loop] { loop->Join(); }});
  }
  loop->Join();
  loop->Await();
}

}  // namespace ensig
