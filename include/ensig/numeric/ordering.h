#pragma once

#include <cstdint>
#include <span>
#include <vector>

// Statistics of how scores order two classes. In each span of scores the positives come first.
namespace ensig {

// Sorts ascending with vector instructions. No value may be NaN.
void Sort(std::span<float> values);
void Sort(std::span<uint64_t> values);

// The position of the first value above `bar` at or after `from`, or the number of values.
size_t NextAbove(std::span<const float> values, size_t from, float bar);

// Rounded up between two middle values.
int64_t Median(std::vector<int64_t> values);

struct Areas {
  double roc = 0;               // Under the ROC curve; ties are shared.
  double precision_recall = 0;  // Average precision.
};

// Both classes must be present. Scores that differ only in their last bit may count as tied.
Areas AreasUnderCurves(std::span<const float> scores, int64_t positives);

}  // namespace ensig
