#pragma once

#include <cstdint>

// The limits that docs/formats.md states.
namespace ensig {

inline constexpr int64_t kMaxRecords = 5'000'000;
inline constexpr int64_t kMaxContrasts = 2'000;
inline constexpr uint64_t kMaxContrastNameBytes = 200;
inline constexpr int64_t kMaxGenomeBases = 20'000'000'000;
inline constexpr int64_t kMaxScaffolds = 1'000'000;
inline constexpr int64_t kMaxRecordBases = 1'000'000'000;
inline constexpr int64_t kMaxLineBytes = 2'000'000'000;
inline constexpr int64_t kMaxNameBytes = 10'000;
inline constexpr int kMaxKmerLength = 6;
inline constexpr int kMaxMotifLength = 64;
inline constexpr int kMaxFeatures = 6'000;
inline constexpr int64_t kMaxCallerIntervals = 50'000'000;
inline constexpr int kMaxMotifs = 50'000;
inline constexpr int kMaxRuns = 10'000;
inline constexpr int kMaxShards = 2'000;

}  // namespace ensig
