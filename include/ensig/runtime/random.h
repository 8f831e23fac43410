#pragma once

#include <cstdint>
#include <iterator>
#include <utility>

namespace ensig {

// Keeps the streams of one seed apart. The values decide results, so they never change.
enum class Stream : uint8_t {
  kSplit = 1,
  kControls = 2,
  kSimulation = 3,
  kLearner = 4,
  kSubstitutions = 5,
  kBootstrap = 6,
  kEnrichment = 7,
  kInnerSplit = 8,
};

// SplitMix64, with streams addressed by key. Unlike the <random> distributions it gives the same
// numbers with every standard library.
class Random {
 public:
  Random(uint64_t seed, Stream stream) : state_(Mix(Mix(seed) + static_cast<uint64_t>(stream))) {}

  // An independent stream that depends only on this one's state and on `key`.
  Random For(uint64_t key) const {
    Random child = *this;
    child.state_ = Mix(state_ ^ Mix(key + kStep));
    return child;
  }

  uint64_t Next() { return Mix(state_ += kStep); }

  // Uniform in [0, bound).
  int64_t Below(int64_t bound) {
    return static_cast<int64_t>((static_cast<__uint128_t>(Next()) * bound) >> 64);
  }

  // Uniform in [0, 1).
  double Uniform() { return static_cast<double>(Next() >> 11) * 0x1p-53; }

  template <typename Range>
  void Shuffle(Range&& items) {
    for (int64_t left = std::ssize(items); left > 1; --left) {
      std::swap(items[left - 1], items[Below(left)]);
    }
  }

 private:
  static constexpr uint64_t kStep = 0x9e3779b97f4a7c15;

  static constexpr uint64_t Mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  uint64_t state_;
};

}  // namespace ensig
