#include <map>

#include "actors/stages.h"
#include "ensig/report/finding.h"
#include "ensig/study/shard.h"
#include "ensig/study/tally.h"

namespace ensig {
namespace {

// Tests each fit and gathers a contrast's results. Once its runs are in it asks for the refits,
// and once those are in it concludes the contrast and lets its results go.
class Evaluation final : public EvaluationStage::base {
 public:
  Evaluation(caf::actor_config& config, StageLinks links, StudyPointer study)
      : EvaluationStage::base(config), links_(std::move(links)), study_(std::move(study)) {}

  behavior_type make_behavior() override {
    return {
        [this](const Trained& trained) {
          links_.Offload(
              PriorityOf(trained.unit->ranked->unit), EvaluationStage(this),
              [study = study_,
               unit = trained.unit](const Context& context) -> absl::StatusOr<Evaluated> {
                ENSIG_ASSIGN_OR_RETURN(UnitResult result, EvaluateUnit(*study, *unit, context));
                CheckpointPointer checkpoint =
                    result.unit.run == Unit::kRefit ? nullptr : CheckpointOf(result);
                return Evaluated{std::make_shared<UnitResult>(std::move(result)), checkpoint};
              });
        },
        [this](const Evaluated& evaluated) {
          Gather(std::move(*evaluated.result), evaluated.checkpoint);
        },
    };
  }

 private:
  void Gather(UnitResult result, const CheckpointPointer& checkpoint) {
    const Unit unit = result.unit;
    std::shared_ptr<Tally>& tally = tallies_[unit.contrast];
    if (!tally) tally = std::make_shared<Tally>(*study_, unit.contrast);
    tally->Add(std::move(result));
    if (checkpoint) {
      const bool is_news = !study_->methods[unit.method].baseline;
      Send(links_.coordinator,
           UnitDone{checkpoint, is_news ? std::optional(tally->Describe(unit)) : std::nullopt});
    }
    if (!IsConcludedHere(*study_, unit.contrast)) return;
    if (const std::optional<Unit> refit = tally->RefitAfter(unit)) {
      Send(links_.coordinator, UnitReady{*refit});
    }
    if (!tally->complete()) return;
    links_.Offload(PriorityOf(unit), links_.coordinator,
                   [study = study_, index = unit.contrast,
                    tally](const Context& context) -> absl::StatusOr<Concluded> {
                     ENSIG_ASSIGN_OR_RETURN(Outcome concluded,
                                            Conclude(*study, index, tally->methods(), context));
                     auto outcome = std::make_shared<Outcome>(std::move(concluded));
                     AddFinding(study->spec, outcome->result);
                     return Concluded{index, outcome};
                   });
    tallies_.erase(unit.contrast);
  }

  StageLinks links_;
  StudyPointer study_;
  std::map<int, std::shared_ptr<Tally>> tallies_;
};

}  // namespace

EvaluationStage SpawnEvaluation(caf::actor_system& system, const StageLinks& links,
                                const StudyPointer& study) {
  return system.spawn<Evaluation>(links, study);
}

}  // namespace ensig
