#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>

namespace ensig {

// Shares a memory budget among studies and streams, oldest first. A later one that fits may pass
// one that waits, but only while that also waits for something older, so none waits for ever.
// Safe to call from any thread.
class MemoryPool {
 public:
  // A place in the queue, and then the memory. It ends before its pool.
  class Lease {
   public:
    explicit Lease(MemoryPool& pool);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    // Gives up what it holds, and calls `granted`, which must not call the pool, once it holds
    // `bytes` or else the whole budget. Returns whether that was at once.
    bool Await(int64_t bytes, std::function<void()> granted);
    // Changes what it holds, if the rest is free.
    bool Resize(int64_t bytes);

   private:
    MemoryPool& pool_;
    int64_t place_;
  };

  struct Use {
    int64_t bytes = 0;
    int64_t waiting = 0;
  };

  explicit MemoryPool(int64_t bytes) : bytes_(bytes) {}

  Use use() const;

 private:
  struct Claim {
    int64_t bytes = 0;
    std::function<void()> granted;  // Empty once it is held.
  };

  Use UseWhileLocked() const;
  void Grant();

  const int64_t bytes_;
  mutable std::mutex mutex_;
  std::map<int64_t, Claim> claims_;
  int64_t places_ = 0;
};

}  // namespace ensig
