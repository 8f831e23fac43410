#pragma once

#include "ensig/study/study.h"

namespace ensig {

// Histograms of the baselines' measures in both classes: for each contrast (of a consensus, its
// first down-sampling), or for the records of a study that only makes controls.
std::vector<v1::Balance> BalancesOf(const Study& study, const Context& context);

}  // namespace ensig
