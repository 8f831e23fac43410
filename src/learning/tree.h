#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ensig/learning/learner.h"

// One classification tree, grown to purity on Gini impurity. Forests and bagged trees share it.
namespace ensig {

struct TreeNode {
  // Of a split, the largest value that goes left; of a leaf, its share of positives.
  float value = 0;
  int32_t feature = 0;
  int32_t left = 0;  // The right child follows it. 0 marks a leaf.
};

using Tree = std::vector<TreeNode>;

// A sample's features as one byte each. A feature with at most 256 distinct values, as k-mer counts
// at one length have, keeps them all, so that its splits are exact. Others get 256 quantiles.
struct BinnedSample {
  BinnedSample(const Dataset& data, const Sample& sample, const Context& context);

  Matrix<uint8_t> bins;  // A row a member.
  std::vector<std::vector<float>>
      limits;  // For each feature, where each bin ends: midway to the next.
  int64_t positives;
};

// `counts` says how often each member was drawn. Each split tries `tried` random features, and
// more if none of those varies.
Tree GrowTree(const BinnedSample& sample, std::span<const int32_t> counts, int tried,
              Random& random);

// Adds each row's leaf to its sum. The rows' columns are the tree's features.
void AddLeaves(const Tree& tree, FloatView features, std::span<const int32_t> rows,
               std::span<float> sums);

}  // namespace ensig
