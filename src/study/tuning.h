#pragma once

#include "ensig/study/unit.h"

namespace ensig {

// The choices that a run makes before it fits its model: a size, columns, or a learner's setting.

// The smallest size that keeps `keep` of the best validation AUROC's lead over 0.5.
int64_t ValidatedSize(const Sweep& sweep, FloatView features, const Sample& validation, double keep,
                      const Context& context);

// Choosers. The first ranks and sweeps on three quarters of the training part, and picks the size
// on the rest. The second takes a linear model's 15 most positive and 5 most negative columns.
absl::StatusOr<Ranking> ChooseSignature(const Study& study, const Method& method,
                                        const Sample& train, const Random& random,
                                        const Context& context);
absl::StatusOr<Ranking> ChooseExtremes(const Study& study, const Method& method,
                                       const Sample& train, const Random& random,
                                       const Context& context);

// The metrics of each setting of the learner's grid. `widest` was fitted with the last.
std::vector<Metrics> TryGrid(const Learner& learner, const Classifier& widest, const Dataset& data,
                             const Sample& test, const Context& context);
// The same on a quarter of the lesson's sample, after a fit on the rest.
absl::StatusOr<std::vector<Metrics>> TryGridInside(const Learner& learner, const Lesson& lesson,
                                                   const Random& random, const Context& context);

}  // namespace ensig
