#include "ensig/numeric/matrix.h"

#include <sys/mman.h>

#include <cstring>
#include <new>

namespace ensig {

void* AllocateAligned(size_t bytes, bool zeroed) {
  constexpr size_t kCacheLine = 64;
  constexpr size_t kHugePage = size_t{2} << 20;
  const size_t alignment = bytes >= 2 * kHugePage ? kHugePage : kCacheLine;
  const size_t size = (bytes / alignment + 1) * alignment;
  void* memory = std::aligned_alloc(alignment, size);
  if (memory == nullptr) throw std::bad_alloc();
  // Huge pages spare large tables most of their page faults and TLB misses.
  if (alignment == kHugePage) madvise(memory, size, MADV_HUGEPAGE);
  if (zeroed) std::memset(memory, 0, bytes);
  return memory;
}

}  // namespace ensig
