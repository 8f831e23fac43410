#include "actors/memory_pool.h"

#include <deque>
#include <memory>

#include "tests/support.h"

namespace ensig {
namespace {

struct Holder {
  Holder(MemoryPool& pool, int64_t bytes) : lease(pool), bytes(bytes) {
    lease.Await(bytes, [this] { granted = true; });
  }

  MemoryPool::Lease lease;
  int64_t bytes;
  bool granted = false;
};

TEST(MemoryPool, NeverLendsMoreThanItHasAndNeverStallsTheOldest) {
  CheckProperty([] {
    Random random = AnyRandom();
    MemoryPool pool(100);
    std::deque<std::unique_ptr<Holder>> holders;
    for (int step = 0; step < 60; ++step) {
      if (holders.empty() || random.Below(3) > 0) {
        holders.push_back(std::make_unique<Holder>(pool, 1 + random.Below(100)));
      } else {
        holders.erase(holders.begin() + random.Below(std::ssize(holders)));
      }
      int64_t lent = 0;
      for (const auto& holder : holders) lent += holder->granted ? holder->bytes : 0;
      RC_ASSERT(lent == pool.use().bytes);
      RC_ASSERT(lent <= 100);
      if (!holders.empty()) RC_ASSERT(holders[0]->granted || holders[0]->bytes > 100 - lent);
    }
  });
}

TEST(MemoryPool, SmallClaimsPassALargeOneOnlyUntilItIsTheOldest) {
  MemoryPool pool(100);
  auto running = std::make_unique<Holder>(pool, 60);
  const Holder large(pool, 95);
  auto early = std::make_unique<Holder>(pool, 10);
  EXPECT_TRUE(early->granted);
  running.reset();
  const Holder late(pool, 10);
  EXPECT_FALSE(large.granted || late.granted);
  early.reset();
  EXPECT_TRUE(large.granted);
}

}  // namespace
}  // namespace ensig
