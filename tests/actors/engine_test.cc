#include "actors/engine.h"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <stdexcept>
#include <thread>

namespace ensig {
namespace {

// Task i answers with the number i, after a parallel loop that throws for the task `failing`.
class CountingJob final : public Job {
 public:
  CountingJob(int count, int failing) : count_(count), failing_(failing) {}

  absl::StatusOr<Task> Next(const Context& /*context*/) override {
    if (read == count_) return Task();
    return Task([index = read++, this](const Context& context) {
      std::atomic<int64_t> sum = 0;
      context.ForEach(100, [&](int64_t i) {
        if (index == failing_ && i == 50) throw std::runtime_error("broken");
        sum += i;
      });
      auto response = std::make_shared<v1::Progress>();
      response->set_done(index);
      response->set_total(sum);
      return Responses{response};
    });
  }

  std::atomic<int> read = 0;

 private:
  int count_;
  int failing_;
};

TEST(Engine, StreamsInOrderAndOnlyAFewTasksAheadOfTheClient) {
  Engine engine({.threads = 3});
  const auto job = std::make_shared<CountingJob>(500, -1);
  int written = 0;
  const auto write = [&](const google::protobuf::Message& message) {
    const auto& response = dynamic_cast<const v1::Progress&>(message);
    EXPECT_EQ(response.done(), written++);
    EXPECT_EQ(response.total(), 4950);
    EXPECT_LE(job->read, written + 7);
    return true;
  };
  EXPECT_TRUE(engine.Stream(job, {write, [] { return false; }}).ok());
  EXPECT_EQ(written, 500);
}

TEST(Engine, AnExceptionFailsOnlyItsOwnJob) {
  Engine engine({.threads = 2});
  int written = 0;
  const Engine::Client client{[&](const auto&) { return ++written > 0; }, [] { return false; }};
  for (int attempt = 0; attempt < 5; ++attempt) {
    EXPECT_EQ(engine.Stream(std::make_shared<CountingJob>(100, 20), client).message(), "broken");
  }
  EXPECT_TRUE(engine.Stream(std::make_shared<CountingJob>(100, -1), client).ok());
  EXPECT_EQ(written, 5 * 20 + 100);
}

TEST(Engine, AJobGetsASpareWorkerWhileAnotherHoldsTheOnlyOne) {
  class Blocking final : public Job {
   public:
    absl::StatusOr<Task> Next(const Context& /*context*/) override {
      started.count_down();
      freed.wait();
      return Task();
    }
    std::latch started{1};
    std::latch freed{1};
  };
  Engine engine({.threads = 1});
  const Engine::Client client{[](const auto&) { return true; }, [] { return false; }};
  const auto blocking = std::make_shared<Blocking>();
  const std::jthread other([&] { EXPECT_TRUE(engine.Stream(blocking, client).ok()); });
  blocking->started.wait();
  EXPECT_TRUE(engine.Stream(std::make_shared<CountingJob>(20, -1), client).ok());
  blocking->freed.count_down();
}

}  // namespace
}  // namespace ensig
