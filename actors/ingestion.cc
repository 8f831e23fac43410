#include "actors/stages.h"
#include "ensig/genome/selection.h"
#include "ensig/study/shard.h"

namespace ensig {
namespace {

// Reads the inputs and what was done before, then hands the records on in batches, one for each
// credit.
class Ingestion final : public IngestionStage::base {
 public:
  Ingestion(caf::actor_config& config, StageLinks links, StudyOrder order, Budget budget,
            EncodingStage next)
      : IngestionStage::base(config),
        links_(std::move(links)),
        order_(std::move(order)),
        budget_(budget),
        next_(std::move(next)) {}

  behavior_type make_behavior() override {
    links_.Offload(
        0, IngestionStage(this),
        [order = order_, budget = budget_](const Context& context) -> absl::StatusOr<Ingested> {
          ENSIG_ASSIGN_OR_RETURN(Study study, Ingest(order.spec, budget, context));
          auto ledger = std::make_shared<Ledger>();
          const auto restore = [&](v1::Checkpoint checkpoint) {
            ENSIG_RETURN_IF_ERROR(CheckCheckpoint(study, checkpoint));
            ledger->Add(std::make_shared<const v1::Checkpoint>(std::move(checkpoint)));
            return context.Check();
          };
          ENSIG_RETURN_IF_ERROR(order.read_checkpoints(restore));
          for (const v1::File& shard : order.spec.shards())
            ENSIG_RETURN_IF_ERROR(ReadShard(SourceOf(shard), restore).status());
          return Ingested{std::make_shared<const Study>(std::move(study)), ledger};
        });
    return {
        [this](const Ingested& ingested) {
          study_ = ingested.study;
          Send(links_.coordinator, ingested);
        },
        [this](Admitted) {
          for (int credit = 0; credit < 2 * links_.workers.threads(); ++credit) SendBatch();
        },
        [this](Credit) { SendBatch(); },
    };
  }

 private:
  void SendBatch() {
    constexpr int64_t kBatchBases = int64_t{1} << 20;
    constexpr int64_t kBatchRecords = 4096;
    const int64_t begin = sent_;
    const int64_t limit = std::min(begin + kBatchRecords, std::ssize(study_->records));
    for (int64_t bases = 0; sent_ < limit && bases < kBatchBases; ++sent_) {
      bases += std::ssize(study_->records[sent_].bases);
    }
    if (sent_ > begin) Send(next_, Batch{study_, begin, sent_, IngestionStage(this)});
  }

  StageLinks links_;
  StudyOrder order_;
  Budget budget_;
  EncodingStage next_;
  StudyPointer study_;
  int64_t sent_ = 0;
};

}  // namespace

IngestionStage SpawnIngestion(caf::actor_system& system, const StageLinks& links,
                              const StudyOrder& order, const Budget& budget,
                              const EncodingStage& next) {
  return system.spawn<Ingestion>(links, order, budget, next);
}

}  // namespace ensig
