#include "ensig/learning/learner.h"

#include <array>

#include "ensig/learning/logistic.h"
#include "ensig/runtime/registry.h"

namespace ensig {

absl::StatusOr<const Learner*> FindLearner(std::string_view name) {
  static constexpr auto kLearners = std::to_array<Registered<const Learner*>>({
      {"logistic", &kLogisticLearner},
  });
  return FindRegistered<const Learner*>(kLearners, "--learner", name);
}

}  // namespace ensig
