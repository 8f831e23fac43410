#pragma once

#include <span>

#include "absl/functional/function_ref.h"
#include "ensig/ranking/ranker.h"

namespace ensig {

Ranking RankByGini(FloatView features, const Sample& sample, int64_t wanted,
                   const Context& context);
Ranking RankForward(FloatView features, const Sample& sample, int64_t wanted,
                    const Context& context);

Ranking RankByMrmr(FloatView features, const Sample& sample, int64_t wanted,
                   const Context& context);
Ranking RankByFisherScore(FloatView features, const Sample& sample, int64_t wanted,
                          const Context& context);
Ranking RankByFisherTest(FloatView features, const Sample& sample, int64_t wanted,
                         const Context& context);

enum class Best : uint8_t { kLowest, kHighest };

// Ranks by a score of each feature's own values, which `score` may reorder. Ties keep feature
// order.
Ranking RankEachAlone(
    FloatView features, const Sample& sample, Best best, const Context& context,
    absl::FunctionRef<double(std::span<float> positives, std::span<float> controls)> score);

}  // namespace ensig
