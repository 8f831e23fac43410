#include <map>
#include <vector>

#include "actors/stages.h"

namespace ensig {
namespace {

// Splits and ranks each unit. A ranking that several units share is made once, and they wait for it
// here.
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
          const std::optional<Unit> like = RankedLike(*study_, ready.unit);
          like ? Share(ready.unit, *like) : Rank(ready.unit, nullptr);
        },
        [this](const SharedRanked& ranked) {
          Shared& shared = shared_[ranked.like];
          shared.ranking = ranked.ranking;
          for (const Unit& unit : std::exchange(shared.waiting, {})) Rank(unit, ranked.ranking);
        },
    };
  }

 private:
  struct Shared {
    std::shared_ptr<const Ranking> ranking;
    std::vector<Unit> waiting;
  };

  void Share(const Unit& unit, const Unit& like) {
    Shared& shared = shared_[like];
    if (shared.ranking) {
      Rank(unit, shared.ranking);
      return;
    }
    shared.waiting.push_back(unit);
    if (shared.waiting.size() > 1) return;
    links_.Offload(PriorityOf(unit), RankingStage(this),
                   [study = study_, like](const Context& context) -> absl::StatusOr<SharedRanked> {
                     ENSIG_ASSIGN_OR_RETURN(auto ranking, RankShared(*study, like, context));
                     return SharedRanked{like, std::move(ranking)};
                   });
  }

  void Rank(const Unit& unit, const std::shared_ptr<const Ranking>& shared) {
    links_.Offload(
        PriorityOf(unit), next_,
        [study = study_, unit, shared](const Context& context) -> absl::StatusOr<Ranked> {
          ENSIG_ASSIGN_OR_RETURN(RankedUnit ranked, RankUnit(*study, unit, shared, context));
          return Ranked{std::make_shared<const RankedUnit>(std::move(ranked))};
        });
  }

  StageLinks links_;
  StudyPointer study_;
  TrainingStage next_;
  std::map<Unit, Shared> shared_;
};

}  // namespace

RankingStage SpawnRanking(caf::actor_system& system, const StageLinks& links,
                          const StudyPointer& study, const TrainingStage& next) {
  return system.spawn<RankingActor>(links, study, next);
}

}  // namespace ensig
