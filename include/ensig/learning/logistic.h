#pragma once

#include "ensig/learning/learner.h"

namespace ensig {

// Logistic regression with balanced class weights. Its score is the log-odds.
extern const Learner kLogisticLearner;

// The protocol's penalty, in the terms of Sweep::Options.
double RidgeOf(const v1::StudySpec& spec);

}  // namespace ensig
