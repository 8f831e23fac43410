#include <map>

#include "actors/stages.h"

namespace ensig {
namespace {

// Fits models. Fitting is what takes memory, so only as many run at once as the budget allows.
class Training final : public TrainingStage::base {
 public:
  Training(caf::actor_config& config, StageLinks links, StudyPointer study, EvaluationStage next)
      : TrainingStage::base(config),
        links_(std::move(links)),
        study_(std::move(study)),
        next_(std::move(next)) {}

  behavior_type make_behavior() override {
    return {
        [this](const Ranked& ranked) {
          waiting_.emplace(PriorityOf(ranked.unit->unit), ranked.unit);
          StartFits();
        },
        [this](const Trained& trained) {
          --running_;
          Send(next_, trained);
          StartFits();
        },
    };
  }

 private:
  void StartFits() {
    for (; running_ < study_->concurrent_fits && !waiting_.empty(); ++running_) {
      auto next = waiting_.extract(waiting_.begin());
      links_.Offload(next.key(), TrainingStage(this),
                     [study = study_,
                      ranked = next.mapped()](const Context& context) -> absl::StatusOr<Trained> {
                       ENSIG_ASSIGN_OR_RETURN(TrainedUnit trained,
                                              TrainUnit(*study, ranked, context));
                       return Trained{std::make_shared<const TrainedUnit>(std::move(trained))};
                     });
    }
  }

  StageLinks links_;
  StudyPointer study_;
  EvaluationStage next_;
  std::multimap<int64_t, std::shared_ptr<const RankedUnit>> waiting_;
  int running_ = 0;
};

}  // namespace

TrainingStage SpawnTraining(caf::actor_system& system, const StageLinks& links,
                            const StudyPointer& study, const EvaluationStage& next) {
  return system.spawn<Training>(links, study, next);
}

}  // namespace ensig
