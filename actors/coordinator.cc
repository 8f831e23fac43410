#include <algorithm>
#include <utility>
#include <vector>

#include "actors/stages.h"
#include "ensig/report/finding.h"
#include "ensig/report/folder.h"
#include "ensig/study/request_files.h"
#include "ensig/study/shard.h"

namespace ensig {
namespace {

v1::Progress ProgressOf(v1::Stage stage, int64_t done, int64_t total) {
  v1::Progress progress;
  progress.set_stage(stage);
  progress.set_done(done);
  progress.set_total(total);
  return progress;
}

// Owns a study's life: it waits for memory, starts the stages, releases the units that are still to
// do, publishes events, and ends it all.
class CoordinatorActor final : public Coordinator::base {
 public:
  CoordinatorActor(caf::actor_config& config, WorkShare workers,
                   std::shared_ptr<MemoryPool::Lease> memory, Budget budget, StudyOrder order)
      : Coordinator::base(config),
        workers_(std::move(workers)),
        memory_(std::move(memory)),
        budget_(budget),
        order_(std::move(order)) {}

  behavior_type make_behavior() override {
    Queue(ReadingBytes(order_.spec));
    return {
        [this](Admitted) {
          PublishProgress(v1::STAGE_INGESTION, 0, 0);
          ingestion_ = Own(SpawnIngestion(system(), links(), order_, budget_,
                                          Own(SpawnEncoding(system(), links()))));
        },
        [this](const Ingested& ingested) { Accept(ingested); },
        [this](const Encoded& encoded) {
          PublishProgress(v1::STAGE_ENCODING, encoded.records, std::ssize(study_->records));
          if (encoded.records == std::ssize(study_->records)) StartRuns();
        },
        [this](const UnitReady& refit) { Send(ranking_, refit); },
        [this](UnitDone& done) { Finish(std::move(done)); },
        [this](const Concluded& concluded) {
          // A study's only contrast is written at once, and its model may be large.
          const CheckpointPointer checkpoint =
              outcomes_.size() > 1 ? CheckpointOf(concluded.contrast, *concluded.outcome) : nullptr;
          Announce(concluded.outcome->result, checkpoint);
          outcomes_[concluded.contrast] = std::move(*concluded.outcome);
          --contrasts_left_;
          WriteIfDone();
        },
        [this](const Written& written) { End(absl::OkStatus(), written.end); },
        [this](const Failed& failed) { End(failed.status); },
        [this](Cancel) { End(absl::CancelledError("the study was cancelled")); },
    };
  }

 private:
  StageLinks links() { return {Coordinator(this), workers_}; }
  int64_t units() const { return study_->end_unit - study_->first_unit; }

  template <typename Handle>
  Handle Own(Handle stage) {
    stages_.push_back(caf::actor_cast<caf::actor>(stage));
    return stage;
  }

  void DismissStages() {
    for (const caf::actor& stage : std::exchange(stages_, {})) Dismiss(stage);
    ingestion_ = nullptr;
    ranking_ = nullptr;
  }

  void Publish(std::optional<v1::Event> event, const CheckpointPointer& checkpoint = nullptr) {
    if (checkpoint && order_.spec.has_shard()) ledger_->Add(checkpoint);
    if (!failure_.ok()) return;
    failure_ = order_.publish(std::move(event), checkpoint);
    if (!failure_.ok()) Send(Coordinator(this), Failed{failure_});
  }

  void PublishProgress(v1::Stage stage, int64_t done, int64_t total) {
    v1::Event event;
    *event.mutable_progress() = ProgressOf(stage, done, total);
    Publish(std::move(event));
  }

  void Announce(const v1::ContrastResult& result, const CheckpointPointer& checkpoint) {
    v1::Event event;
    event.mutable_contrast()->set_contrast(result.name());
    *event.mutable_contrast()->mutable_finding() = result.finding();
    Publish(std::move(event), checkpoint);
  }

  void Queue(int64_t bytes) {
    if (!memory_->Await(bytes, [self = Coordinator(this)] { Send(self, Admitted{}); }))
      PublishProgress(v1::STAGE_QUEUED, 0, 0);
  }

  void Accept(const Ingested& ingested) {
    const Study& study = *ingested.study;
    const bool has_runs = !study.spec.dry_run() && !study.tables.empty();
    if (has_runs && !memory_->Resize(study.running_bytes)) {
      // Studies that waited with their records in memory could block one another.
      DismissStages();
      Queue(study.memory_bytes);
      return;
    }
    study_ = ingested.study;
    ledger_ = ingested.ledger;
    v1::Event event;
    v1::Prepared& prepared = *event.mutable_prepared();
    CopyNotes(study.notes, *prepared.mutable_notes());
    *prepared.mutable_cost() = CostOf(study);
    prepared.set_estimated_memory_bytes(study.memory_bytes);
    for (const std::string& file : PlannedFiles(study.spec, study.contrasts))
      prepared.add_planned_files(file);
    Publish(std::move(event));
    has_runs ? Send(ingestion_, Admitted{}) : Write();
  }

  void StartRuns() {
    const EvaluationStage evaluation = Own(SpawnEvaluation(system(), links(), study_));
    const TrainingStage training = Own(SpawnTraining(system(), links(), study_, evaluation));
    ranking_ = Own(SpawnRanking(system(), links(), study_, training));
    outcomes_.resize(study_->contrasts.size());
    std::vector<bool> is_open(outcomes_.size());
    for (int contrast = 0; contrast < std::ssize(is_open); ++contrast)
      is_open[contrast] = IsConcludedHere(*study_, contrast);
    Restore(evaluation, is_open);
    contrasts_left_ = std::ranges::count(is_open, true);
    PublishProgress(v1::STAGE_RUNS, finished_, units());
    ReleaseUnits();
    for (const Unit& refit : IndependentRefits(*study_)) {
      if (is_open[refit.contrast]) Send(ranking_, UnitReady{refit});
    }
    WriteIfDone();
  }

  void Restore(const EvaluationStage& evaluation, std::vector<bool>& is_open) {
    was_done_.resize(study_->units());
    for (const CheckpointPointer& checkpoint : ledger_->All()) {
      const int contrast = checkpoint->contrast();
      if (checkpoint->has_unit()) {
        auto result = std::make_shared<UnitResult>(UnitResultOf(*checkpoint));
        was_done_[IndexOf(*study_, result->unit)] = true;
        Send(evaluation, Evaluated{std::move(result)});
        continue;
      }
      std::fill(was_done_.begin() + IndexOf(*study_, {contrast}),
                was_done_.begin() + IndexOf(*study_, {contrast + 1}), true);
      is_open[contrast] = false;
      outcomes_[contrast] = OutcomeOf(*checkpoint);
      if (!order_.spec.shards().empty()) Announce(outcomes_[contrast].result, nullptr);
    }
    if (!order_.spec.has_shard()) *ledger_ = {};
    next_ = study_->first_unit;
    finished_ = std::count(was_done_.begin() + next_, was_done_.begin() + study_->end_unit, true);
  }

  // Enough are in flight that no worker waits while a unit passes between stages.
  void ReleaseUnits() {
    for (; in_flight_ < 3 * study_->concurrent_fits && next_ < study_->end_unit; ++next_) {
      if (was_done_[next_]) continue;
      ++in_flight_;
      Send(ranking_, UnitReady{UnitAt(*study_, next_)});
    }
  }

  void Finish(UnitDone done) {
    ++finished_;
    --in_flight_;
    ReleaseUnits();
    std::optional<v1::Event> event;
    if (done.run) {
      *done.run->mutable_progress() = ProgressOf(v1::STAGE_RUNS, finished_, units());
      *event.emplace().mutable_run() = *std::move(done.run);
    }
    Publish(std::move(event), done.checkpoint);
    WriteIfDone();
  }

  void WriteIfDone() {
    if (finished_ == units() && contrasts_left_ == 0) Write();
  }

  void Write() {
    PublishProgress(v1::STAGE_RESULTS, 0, 0);
    if (order_.spec.has_shard()) outcomes_.clear();
    links().Offload(
        0, Coordinator(this),
        [study = study_, outcomes = std::make_shared<std::vector<Outcome>>(std::move(outcomes_)),
         ledger = ledger_, order = order_](const Context& context) -> absl::StatusOr<Written> {
          ENSIG_ASSIGN_OR_RETURN(const v1::Summary summary,
                                 WriteResults(*study, *outcomes, *ledger, order.folder, context));
          Written written;
          *written.end.mutable_files() = summary.files();
          for (const std::string& line : ClosingLines(summary)) written.end.add_finding(line);
          ENSIG_RETURN_IF_ERROR(order.keep_results(written.end));
          return written;
        });
  }

  void End(const absl::Status& status, const v1::End& results = {}) {
    v1::Event event;
    v1::End& end = *event.mutable_end() = results;
    end.set_code(static_cast<int>(status.code()));
    end.set_message(std::string(status.message()));
    DismissStages();
    study_.reset();
    ledger_.reset();
    outcomes_.clear();
    workers_.Stop([publish = order_.publish, event, memory = std::move(memory_)]() mutable {
      memory.reset();
      publish(event, nullptr).IgnoreError();
    });
    quit();
  }

  WorkShare workers_;
  std::shared_ptr<MemoryPool::Lease> memory_;
  Budget budget_;
  StudyOrder order_;
  absl::Status failure_;
  std::vector<caf::actor> stages_;
  IngestionStage ingestion_;
  RankingStage ranking_;
  StudyPointer study_;
  std::shared_ptr<Ledger> ledger_;  // Past the start of the runs, only a shard keeps one.
  std::vector<Outcome> outcomes_;
  std::vector<bool> was_done_;  // For each unit, before this attempt.
  int64_t next_ = 0;
  int in_flight_ = 0;
  int64_t finished_ = 0;
  int64_t contrasts_left_ = 0;
};

}  // namespace

Coordinator SpawnCoordinator(caf::actor_system& system, const WorkShare& workers,
                             MemoryPool& memory, const Budget& budget, const StudyOrder& order) {
  return system.spawn<CoordinatorActor>(workers, std::make_shared<MemoryPool::Lease>(memory),
                                        budget, order);
}

}  // namespace ensig
