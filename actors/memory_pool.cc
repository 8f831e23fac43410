#include "actors/memory_pool.h"

#include <algorithm>
#include <utility>

namespace ensig {

MemoryPool::Lease::Lease(MemoryPool& pool) : pool_(pool) {
  const std::scoped_lock lock(pool_.mutex_);
  place_ = ++pool_.places_;
}

MemoryPool::Lease::~Lease() {
  const std::scoped_lock lock(pool_.mutex_);
  pool_.claims_.erase(place_);
  pool_.Grant();
}

bool MemoryPool::Lease::Await(int64_t bytes, std::function<void()> granted) {
  const std::scoped_lock lock(pool_.mutex_);
  const Claim& claim = pool_.claims_[place_] = {std::min(bytes, pool_.bytes_), std::move(granted)};
  pool_.Grant();
  return !claim.granted;
}

bool MemoryPool::Lease::Resize(int64_t bytes) {
  const std::scoped_lock lock(pool_.mutex_);
  Claim& claim = pool_.claims_[place_];
  bytes = std::min(bytes, pool_.bytes_);
  if (pool_.UseWhileLocked().bytes - claim.bytes + bytes > pool_.bytes_) return false;
  claim.bytes = bytes;
  pool_.Grant();
  return true;
}

MemoryPool::Use MemoryPool::use() const {
  const std::scoped_lock lock(mutex_);
  return UseWhileLocked();
}

MemoryPool::Use MemoryPool::UseWhileLocked() const {
  Use use;
  for (const auto& [place, claim] : claims_)
    claim.granted ? ++use.waiting : use.bytes += claim.bytes;
  return use;
}

void MemoryPool::Grant() {
  int64_t free = bytes_ - UseWhileLocked().bytes;
  for (auto& [place, claim] : claims_) {
    if (!claim.granted) continue;
    if (claim.bytes <= free) {
      free -= claim.bytes;
      std::exchange(claim.granted, nullptr)();
    } else if (place == claims_.begin()->first) {
      return;
    }
  }
}

}  // namespace ensig
