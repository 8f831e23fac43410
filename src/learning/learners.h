#pragma once

#include <cmath>

#include "ensig/learning/learner.h"

namespace ensig {

// Logistic regression with balanced class weights. Its score is the log-odds.
extern const Learner kLogisticLearner;
// A support vector machine with the gapped k-mer kernel. Its margin is at ±1.
extern const Learner kGappedLearner;

// Trees that try √p features at each split, and trees that try them all. The score is their vote.
extern const Learner kForestLearner;
extern const Learner kBaggedLearner;
// The vote of the nearest training records, by Euclidean distance on standardised features.
extern const Learner kKnnLearner;

// Whether a number from a model file can be summed without ever giving NaN.
inline bool IsSane(double number) { return std::abs(number) < 1e20; }

}  // namespace ensig
