#include "src/learning/tree.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "ensig/features/design.h"
#include "ensig/numeric/ordering.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/learning/tree.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#ifndef ENSIG_TREE_TYPES
#define ENSIG_TREE_TYPES
namespace ensig {
namespace {

constexpr int kBins = 256;

struct Draw {
  int32_t row;
  float count;
};

// For each bin and class, the draws of kLanes features side by side.
struct alignas(64) Histogram {
  float cells[kBins][2][kLanes] = {};
};

struct Split {
  float purity = 0;  // 0 if there is no split.
  int32_t feature = 0;
  int bin = 0;
};

}  // namespace
}  // namespace ensig
#endif

HWY_BEFORE_NAMESPACE();
namespace ensig::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// The best split on the first `used` of kLanes features, searched in all at once. The lowest Gini
// impurity has the highest Σ positives² / size over the two sides. Leaves the histogram empty.
Split BestSplit(const Matrix<uint8_t>& bins, int64_t positives, std::span<const Draw> draws,
                const int32_t* features, int used, float total_positive, float total,
                Histogram& histogram) {
  std::array<int32_t, kLanes> columns{};
  for (int lane = 0; lane < kLanes; ++lane) columns[lane] = features[std::min(lane, used - 1)];
  for (size_t i = 0; i < draws.size(); ++i) {
    const uint8_t* ahead = bins[draws[std::min(i + 6, draws.size() - 1)].row];
    for (int64_t at = 0; at < std::min<int64_t>(bins.cols, 256); at += 64) {
      __builtin_prefetch(ahead + at);
    }
    const uint8_t* row = bins[draws[i].row];
    const float count = draws[i].count;
    float* cells = histogram.cells[0][draws[i].row < positives ? 0 : 1];
#pragma GCC unroll 16
    for (int lane = 0; lane < kLanes; ++lane) {
      cells[size_t{row[columns[lane]]} * 2 * kLanes + lane] += count;
    }
  }
  const hn::CappedTag<float, kLanes> d;
  HWY_ALIGN float purities[kLanes];
  HWY_ALIGN float places[kLanes];
  for (size_t lane = 0; lane < kLanes; lane += hn::MaxLanes(d)) {
    const auto zero = hn::Zero(d);
    auto left_positive = zero;
    auto left = zero;
    auto best = zero;
    auto place = zero;
    for (int bin = 0; bin < kBins; ++bin) {
      const auto positive = hn::Load(d, histogram.cells[bin][0] + lane);
      left = hn::Add(left, hn::Add(positive, hn::Load(d, histogram.cells[bin][1] + lane)));
      left_positive = hn::Add(left_positive, positive);
      hn::Store(zero, d, histogram.cells[bin][0] + lane);
      hn::Store(zero, d, histogram.cells[bin][1] + lane);
      const auto right = hn::Sub(hn::Set(d, total), left);
      if (hn::AllTrue(d, hn::Eq(right, zero))) break;
      const auto right_positive = hn::Sub(hn::Set(d, total_positive), left_positive);
      // An empty side gives NaN, which is never better.
      const auto purity =
          hn::Div(hn::MulAdd(hn::Mul(left_positive, left_positive), right,
                             hn::Mul(hn::Mul(right_positive, right_positive), left)),
                  hn::Mul(left, right));
      const auto better = hn::Gt(purity, best);
      best = hn::IfThenElse(better, purity, best);
      place = hn::IfThenElse(better, hn::Set(d, static_cast<float>(bin)), place);
    }
    hn::Store(best, d, purities + lane);
    hn::Store(place, d, places + lane);
  }
  const int64_t lane = std::max_element(purities, purities + used) - purities;
  return {purities[lane], columns[lane], static_cast<int>(places[lane])};
}

}  // namespace ensig::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ensig {

HWY_EXPORT(BestSplit);

namespace {

std::vector<float> BinLimits(std::span<const float> values) {
  std::vector<float> sorted(values.begin(), values.end());
  Sort(sorted);
  std::vector<float> limits(sorted.begin(), sorted.end());
  limits.erase(std::unique(limits.begin(), limits.end()), limits.end());
  if (limits.size() > kBins) {
    for (size_t bin = 0; bin < kBins; ++bin) {
      limits[bin] = sorted[(bin + 1) * sorted.size() / kBins - 1];
    }
    limits.erase(std::unique(limits.begin(), limits.begin() + kBins), limits.end());
  }
  limits.shrink_to_fit();
  for (float& limit : std::span(limits).first(limits.size() - 1)) {
    limit = std::midpoint(limit, std::nextafter(*std::ranges::upper_bound(sorted, limit), limit));
  }
  return limits;
}

uint8_t BinOf(std::span<const float> limits, float value) {
  size_t low = 0;
  for (size_t left = limits.size(); left > 1; left -= left / 2) {
    low += limits[low + left / 2 - 1] < value ? left / 2 : 0;
  }
  return low;
}

// A node that has its draws, but is not yet a split or a leaf.
struct OpenNode {
  int32_t index;
  std::span<Draw> draws;
  float positive;
  float total;
};

}  // namespace

BinnedSample::BinnedSample(const Dataset& data, const Sample& sample, const Context& context)
    : bins(sample.size(), std::ssize(data.columns), Uninitialized()),
      limits(data.columns.size()),
      positives(sample.positives) {
  context.ForRanges(bins.cols, kLanes, [&](int64_t begin, int64_t end) {
    const Matrix<float> values(end - begin, sample.size(), Uninitialized());
    GatherColumns(data.features, sample.rows, data.columns.subspan(begin, end - begin), values);
    for (int64_t j = begin; j < end; ++j) {
      limits[j] = BinLimits(values.Row(j - begin));
      for (float& value : values.Row(j - begin)) value = BinOf(limits[j], value);
    }
    for (int64_t i = 0; i < sample.size(); ++i) {
      for (int64_t j = begin; j < end; ++j) bins[i][j] = static_cast<uint8_t>(values[j - begin][i]);
    }
  });
}

Tree GrowTree(const BinnedSample& sample, std::span<const int32_t> counts, int tried,
              Random& random) {
  std::vector<Draw> draws;
  OpenNode root{};
  for (int32_t row = 0; row < std::ssize(counts); ++row) {
    if (counts[row] == 0) continue;
    root.total += draws.emplace_back(Draw{row, static_cast<float>(counts[row])}).count;
    if (row < sample.positives) root.positive = root.total;
  }
  root.draws = draws;
  std::vector<Draw> spare(draws.size());
  std::vector<int32_t> features(sample.bins.cols);
  std::iota(features.begin(), features.end(), 0);
  const int width = static_cast<int>(features.size());
  Histogram histogram;
  Tree tree(1);
  for (std::vector<OpenNode> open = {root}; !open.empty();) {
    const OpenNode node = open.back();
    open.pop_back();
    Split best;
    for (int seen = 0; node.positive > 0 && node.positive < node.total && seen < width &&
                       (seen < tried || best.purity == 0);) {
      const int used =
          std::min(kLanes, (seen < tried ? tried : std::min(width, seen + tried)) - seen);
      for (int at = seen; at < seen + used; ++at) {
        std::swap(features[at], features[at + random.Below(width - at)]);
      }
      const Split split = HWY_DYNAMIC_DISPATCH(BestSplit)(sample.bins, sample.positives, node.draws,
                                                          &features[seen], used, node.positive,
                                                          node.total, histogram);
      if (split.purity > best.purity) best = split;
      seen += used;
    }
    if (best.purity == 0) {
      tree[node.index].value = node.positive / node.total;
      continue;
    }
    size_t lefts = 0;
    size_t rights = 0;
    int next_bin = kBins - 1;
    int32_t left_positive = 0;
    int32_t left_total = 0;
    for (const Draw draw : node.draws) {
      const int bin = sample.bins[draw.row][best.feature];
      const int goes_left = bin <= best.bin ? 1 : 0;
      node.draws[lefts] = spare[rights] = draw;
      lefts += goes_left;
      rights += 1 - goes_left;
      next_bin = std::min(next_bin, bin | goes_left * kBins);
      const int32_t count = static_cast<int32_t>(draw.count) & -goes_left;
      left_total += count;
      left_positive += draw.row < sample.positives ? count : 0;
    }
    std::copy_n(spare.begin(), rights, node.draws.begin() + lefts);
    // The threshold lies midway through the bins that this node leaves empty.
    const auto child = static_cast<int32_t>(tree.size());
    tree[node.index] = {sample.limits[best.feature][(best.bin + next_bin - 1) / 2], best.feature,
                        child};
    tree.resize(child + 2);
    const OpenNode left{child, node.draws.first(lefts), static_cast<float>(left_positive),
                        static_cast<float>(left_total)};
    open.push_back({child + 1, node.draws.subspan(lefts), node.positive - left.positive,
                    node.total - left.total});
    open.push_back(left);
  }
  return tree;
}

// All rows go down one level at a time, so that their loads overlap and nothing branches.
void AddLeaves(const Tree& tree, FloatView features, std::span<const int32_t> rows,
               std::span<float> sums) {
  constexpr size_t kBlock = 256;
  // Many rows reach much of the tree, which loads far sooner in order than node by node.
  if (rows.size() * 100 > tree.size()) {
    for (size_t node = 0; node < tree.size(); node += 64 / sizeof(TreeNode)) {
      __builtin_prefetch(&tree[node], /*rw=*/0, /*locality=*/2);
    }
  }
  // A block of rows goes down a level at a time, so that their loads overlap. Those that reach a
  // leaf drop out.
  struct Walker {
    int32_t node;
    int32_t place;  // In the block.
  };
  std::array<Walker, kBlock> walkers{};
  std::array<const float*, kBlock> values{};
  std::array<float, kBlock> reached{};
  for (size_t first = 0; first < rows.size(); first += kBlock) {
    const size_t count = std::min(kBlock, rows.size() - first);
    for (size_t i = 0; i < count; ++i) {
      values[i] = features[rows[first + i]];
      walkers[i] = {0, static_cast<int32_t>(i)};
    }
    for (size_t left = count; left > 0;) {
      size_t kept = 0;
      for (const Walker walker : std::span(walkers).first(left)) {
        const TreeNode& node = tree[walker.node];
        const int32_t next = node.left + (values[walker.place][node.feature] > node.value ? 1 : 0);
        __builtin_prefetch(tree.data() + next);
        reached[walker.place] = node.value;
        walkers[kept] = {next, walker.place};
        kept += node.left != 0 ? 1 : 0;
      }
      left = kept;
    }
    for (size_t i = 0; i < count; ++i) sums[first + i] += reached[i];
  }
}

}  // namespace ensig
#endif
