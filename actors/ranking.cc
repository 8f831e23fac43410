#include <map>
#include <vector>

#include "actors/stages.h"

namespace ensig {
namespace {

// Splits and ranks each unit. A ranking of a whole contrast is made once, and the units that
// share it wait for it here.
class RankingActor final : public RankingStage::base {
 public:
  RankingActor(caf::actor_config& config, StageLinks links, StudyPointer study, TrainingStage next)
      : RankingStage::base(config),
        links_(std::move(links)),
        study_(std::move(study)),
        next_(std::move(next)) {}

  behavior_type make_behavior() override {
    return {
        [this](const UnitReady& ready) {
          UsesWholeRanking(*study_, ready.unit) ? Share(ready.unit) : Rank(ready.unit, nullptr);
        },
        [this](const WholeRanked& whole) {
          Shared& shared = shared_[{whole.unit.contrast, whole.unit.method}];
          shared.ranking = whole.ranking;
          for (const Unit& unit : std::exchange(shared.waiting, {})) Rank(unit, whole.ranking);
        },
    };
  }

 private:
  struct Shared {
    std::shared_ptr<const Ranking> ranking;
    std::vector<Unit> waiting;
  };

  void Share(const Unit& unit) {
    Shared& shared = shared_[{unit.contrast, unit.method}];
    if (shared.ranking) {
      Rank(unit, shared.ranking);
      return;
    }
    shared.waiting.push_back(unit);
    if (shared.waiting.size() > 1) return;
    links_.Offload(PriorityOf(unit), RankingStage(this),
                   [study = study_, unit](const Context& context) -> absl::StatusOr<WholeRanked> {
                     return WholeRanked{unit, RankWhole(*study, unit, context)};
                   });
  }

  void Rank(const Unit& unit, const std::shared_ptr<const Ranking>& whole) {
    links_.Offload(PriorityOf(unit), next_,
                   [study = study_, unit, whole](const Context& context) -> absl::StatusOr<Ranked> {
                     ENSIG_ASSIGN_OR_RETURN(RankedUnit ranked,
                                            RankUnit(*study, unit, whole, context));
                     return Ranked{std::make_shared<const RankedUnit>(std::move(ranked))};
                   });
  }

  StageLinks links_;
  StudyPointer study_;
  TrainingStage next_;
  std::map<std::pair<int, int>, Shared> shared_;
};

}  // namespace

RankingStage SpawnRanking(caf::actor_system& system, const StageLinks& links,
                          const StudyPointer& study, const TrainingStage& next) {
  return system.spawn<RankingActor>(links, study, next);
}

}  // namespace ensig
