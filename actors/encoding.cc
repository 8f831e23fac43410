#include "actors/stages.h"

namespace ensig {
namespace {

// Fills the feature tables batch by batch, returns a credit for each, and reports each further
// twentieth of the records.
class Encoding final : public EncodingStage::base {
 public:
  Encoding(caf::actor_config& config, StageLinks links)
      : EncodingStage::base(config), links_(std::move(links)) {}

  behavior_type make_behavior() override {
    return {
        [this](const Batch& batch) {
          total_ = std::ssize(batch.study->records);
          source_ = batch.source;
          links_.Offload(batch.begin, EncodingStage(this),
                         [study = batch.study, begin = batch.begin,
                          end = batch.end](const Context&) -> absl::StatusOr<Encoded> {
                           EncodeRecords(*study, begin, end);
                           return Encoded{end - begin};
                         });
        },
        [this](const Encoded& batch) {
          constexpr int64_t kSteps = 20;
          const int64_t before = std::exchange(done_, done_ + batch.records);
          Send(source_, Credit{});
          if (done_ * kSteps / total_ > before * kSteps / total_) {
            Send(links_.coordinator, Encoded{done_});
          }
        },
    };
  }

  // Ingestion holds this actor too.
  void on_exit() override { source_ = nullptr; }

 private:
  StageLinks links_;
  IngestionStage source_;
  int64_t total_ = 0;
  int64_t done_ = 0;
};

}  // namespace

EncodingStage SpawnEncoding(caf::actor_system& system, const StageLinks& links) {
  return system.spawn<Encoding>(links);
}

}  // namespace ensig
