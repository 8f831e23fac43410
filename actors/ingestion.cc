#include "actors/stages.h"

namespace ensig {
namespace {

// Reads the inputs, then hands the records on in batches, one for each credit.
class Ingestion final : public IngestionStage::base {
 public:
  Ingestion(caf::actor_config& config, StageLinks links, v1::StudySpec spec, Budget budget,
            EncodingStage next)
      : IngestionStage::base(config),
        links_(std::move(links)),
        spec_(std::move(spec)),
        budget_(budget),
        next_(std::move(next)) {}

  behavior_type make_behavior() override {
    links_.Offload(
        0, IngestionStage(this),
        [spec = spec_, budget = budget_](const Context& context) -> absl::StatusOr<Ingested> {
          ENSIG_ASSIGN_OR_RETURN(Study study, Ingest(spec, budget, context));
          return Ingested{std::make_shared<const Study>(std::move(study))};
        });
    return {
        [this](const Ingested& ingested) {
          study_ = ingested.study;
          Send(links_.coordinator, ingested);
          if (spec_.dry_run() || study_->tables.empty()) return;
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
  v1::StudySpec spec_;
  Budget budget_;
  EncodingStage next_;
  StudyPointer study_;
  int64_t sent_ = 0;
};

}  // namespace

IngestionStage SpawnIngestion(caf::actor_system& system, const StageLinks& links,
                              const v1::StudySpec& spec, const Budget& budget,
                              const EncodingStage& next) {
  return system.spawn<Ingestion>(links, spec, budget, next);
}

}  // namespace ensig
