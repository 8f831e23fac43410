#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "actors/memory_pool.h"
#include "actors/study_order.h"
#include "actors/workers.h"
#include "ensig/v1/events.pb.h"

// The actors of one study, and the messages between them:
//
//   ingestion ─Batch→ encoding ─Encoded→ coordinator ─UnitReady→ ranking ─Ranked→ training
//   ─Trained→ evaluation ─UnitDone, Concluded→ coordinator
//
// Messages share immutable data. Two credit loops bound the work in flight: encoding returns a
// Credit for each batch, and each UnitDone lets the coordinator release another unit.
namespace ensig {

using StudyPointer = std::shared_ptr<const Study>;

struct Credit {};
struct Cancel {};
struct Admitted {};
struct Failed {
  absl::Status status;
};
struct Ingested {
  StudyPointer study;
  std::shared_ptr<Ledger> ledger;  // What earlier attempts and shards have done.
};
struct Encoded {
  int64_t records = 0;
};
struct UnitReady {
  Unit unit;
};
struct Ranked {
  std::shared_ptr<const RankedUnit> unit;
};
struct Trained {
  std::shared_ptr<const TrainedUnit> unit;
};
struct Evaluated {
  std::shared_ptr<UnitResult> result;
  CheckpointPointer checkpoint;  // Null for a refit, and for a unit that was done earlier.
};
// With the event to publish, if the unit deserves one.
struct UnitDone {
  CheckpointPointer checkpoint;
  std::optional<v1::RunFinished> run;
};
struct Concluded {
  int contrast = 0;
  std::shared_ptr<Outcome> outcome;
};
struct SharedRanked {
  Unit like;
  std::shared_ptr<const Ranking> ranking;
};
struct Written {
  v1::End end;
};

}  // namespace ensig

ENSIG_LOCAL_MESSAGE(Credit)
ENSIG_LOCAL_MESSAGE(Cancel)
ENSIG_LOCAL_MESSAGE(Admitted)
ENSIG_LOCAL_MESSAGE(Failed)
ENSIG_LOCAL_MESSAGE(Ingested)
ENSIG_LOCAL_MESSAGE(Encoded)
ENSIG_LOCAL_MESSAGE(UnitReady)
ENSIG_LOCAL_MESSAGE(Ranked)
ENSIG_LOCAL_MESSAGE(Trained)
ENSIG_LOCAL_MESSAGE(Evaluated)
ENSIG_LOCAL_MESSAGE(UnitDone)
ENSIG_LOCAL_MESSAGE(Concluded)
ENSIG_LOCAL_MESSAGE(SharedRanked)
ENSIG_LOCAL_MESSAGE(Written)

namespace ensig {

using IngestionStage = Accepts<Ingested, Admitted, Credit>;

struct Batch {
  StudyPointer study;
  int64_t begin = 0;
  int64_t end = 0;
  IngestionStage source;
};

}  // namespace ensig

ENSIG_LOCAL_MESSAGE(Batch)

namespace ensig {

using EncodingStage = Accepts<Batch, Encoded>;
using RankingStage = Accepts<UnitReady, SharedRanked>;
using TrainingStage = Accepts<Ranked, Trained>;
using EvaluationStage = Accepts<Trained, Evaluated>;
using Coordinator =
    Accepts<Admitted, Ingested, Encoded, UnitReady, UnitDone, Concluded, Written, Failed, Cancel>;

// What every stage of a study holds.
struct StageLinks {
  Coordinator coordinator;
  WorkShare workers;

  // Runs `work` on a worker and sends its value to `receiver`; an error ends the study.
  template <typename Handle, typename Work>
  void Offload(int64_t priority, const Handle& receiver, Work work) const {
    workers.Offload(
        priority, receiver,
        [to = coordinator](absl::Status status) { Send(to, Failed{std::move(status)}); },
        std::move(work));
  }
};

// Earlier units go first, so that results stream in order and a contrast ends before the next.
inline int64_t PriorityOf(const Unit& unit) { return (int64_t{unit.contrast} << 32) + unit.run; }

// Sends its batches once it is Admitted.
IngestionStage SpawnIngestion(caf::actor_system& system, const StageLinks& links,
                              const StudyOrder& order, const Budget& budget,
                              const EncodingStage& next);
EncodingStage SpawnEncoding(caf::actor_system& system, const StageLinks& links);
RankingStage SpawnRanking(caf::actor_system& system, const StageLinks& links,
                          const StudyPointer& study, const TrainingStage& next);
TrainingStage SpawnTraining(caf::actor_system& system, const StageLinks& links,
                            const StudyPointer& study, const EvaluationStage& next);
EvaluationStage SpawnEvaluation(caf::actor_system& system, const StageLinks& links,
                                const StudyPointer& study);

Coordinator SpawnCoordinator(caf::actor_system& system, const WorkShare& workers,
                             MemoryPool& memory, const Budget& budget, const StudyOrder& order);

}  // namespace ensig
