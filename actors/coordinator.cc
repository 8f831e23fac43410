#include <vector>

#include "actors/stages.h"
#include "ensig/report/finding.h"
#include "ensig/report/folder.h"

namespace ensig {
namespace {

v1::Progress ProgressOf(v1::Stage stage, int64_t done, int64_t total) {
  v1::Progress progress;
  progress.set_stage(stage);
  progress.set_done(done);
  progress.set_total(total);
  return progress;
}

// Owns a study's life: it starts the stages, releases units, publishes events, and ends it all.
class CoordinatorActor final : public Coordinator::base {
 public:
  CoordinatorActor(caf::actor_config& config, WorkShare workers, v1::StudySpec spec, Budget budget,
                   std::string folder, std::function<void(v1::Event)> publish)
      : Coordinator::base(config),
        workers_(std::move(workers)),
        spec_(std::move(spec)),
        budget_(budget),
        folder_(std::move(folder)),
        publish_(std::move(publish)) {}

  behavior_type make_behavior() override {
    PublishProgress(v1::STAGE_INGESTION, 0, 0);
    Own(SpawnIngestion(system(), links(), spec_, budget_, Own(SpawnEncoding(system(), links()))));
    return {
        [this](const Ingested& ingested) { Accept(ingested.study); },
        [this](const Encoded& encoded) {
          PublishProgress(v1::STAGE_ENCODING, encoded.records, std::ssize(study_->records));
          if (encoded.records == std::ssize(study_->records)) StartRuns();
        },
        [this](const UnitReady& refit) { Send(ranking_, refit); },
        [this](UnitDone& done) {
          ++finished_;
          ReleaseUnits();
          if (!done.run) return;
          v1::Event event;
          *event.mutable_run() = *std::move(done.run);
          *event.mutable_run()->mutable_progress() =
              ProgressOf(v1::STAGE_RUNS, finished_, study_->units());
          publish_(std::move(event));
        },
        [this](const Concluded& concluded) {
          Keep(concluded.contrast, std::move(*concluded.outcome));
        },
        [this](const Written& written) { End(absl::OkStatus(), written.end); },
        [this](const Failed& failed) { End(failed.status); },
        [this](Cancel) { End(absl::CancelledError("the study was cancelled")); },
    };
  }

 private:
  StageLinks links() { return {Coordinator(this), workers_}; }

  template <typename Handle>
  Handle Own(Handle stage) {
    stages_.push_back(caf::actor_cast<caf::actor>(stage));
    return stage;
  }

  void PublishProgress(v1::Stage stage, int64_t done, int64_t total) {
    v1::Event event;
    *event.mutable_progress() = ProgressOf(stage, done, total);
    publish_(std::move(event));
  }

  void Accept(const StudyPointer& study) {
    study_ = study;
    v1::Event event;
    v1::Prepared& prepared = *event.mutable_prepared();
    CopyNotes(study->notes, *prepared.mutable_notes());
    *prepared.mutable_cost() = CostOf(*study);
    prepared.set_estimated_memory_bytes(study->memory_bytes);
    for (const std::string& file : PlannedFiles(spec_, study->contrasts))
      prepared.add_planned_files(file);
    publish_(std::move(event));
    if (spec_.dry_run() || study->tables.empty()) Write();
  }

  void StartRuns() {
    PublishProgress(v1::STAGE_RUNS, 0, study_->units());
    outcomes_.resize(study_->contrasts.size());
    const EvaluationStage evaluation = Own(SpawnEvaluation(system(), links(), study_));
    const TrainingStage training = Own(SpawnTraining(system(), links(), study_, evaluation));
    ranking_ = Own(SpawnRanking(system(), links(), study_, training));
    ReleaseUnits();
    for (const Unit& refit : IndependentRefits(*study_)) Send(ranking_, UnitReady{refit});
  }

  // Enough are in flight that no worker waits while a unit passes between stages.
  void ReleaseUnits() {
    const int64_t window = int64_t{3} * study_->concurrent_fits;
    for (; released_ < std::min(finished_ + window, study_->units()); ++released_) {
      Send(ranking_, UnitReady{UnitAt(*study_, released_)});
    }
  }

  void Keep(int contrast, Outcome outcome) {
    v1::Event event;
    event.mutable_contrast()->set_contrast(outcome.result.name());
    *event.mutable_contrast()->mutable_finding() = outcome.result.finding();
    publish_(std::move(event));
    outcomes_[contrast] = std::move(outcome);
    if (++concluded_ == std::ssize(outcomes_)) Write();
  }

  void Write() {
    PublishProgress(v1::STAGE_RESULTS, 0, 0);
    links().Offload(0, Coordinator(this),
                    [study = study_, outcomes = std::move(outcomes_),
                     folder = folder_](const Context& context) -> absl::StatusOr<Written> {
                      ENSIG_ASSIGN_OR_RETURN(const v1::Summary summary,
                                             WriteResults(*study, outcomes, folder, context));
                      Written written;
                      *written.end.mutable_files() = summary.files();
                      for (const std::string& line : ClosingLines(summary))
                        written.end.add_finding(line);
                      return written;
                    });
  }

  void End(const absl::Status& status, const v1::End& results = {}) {
    v1::Event event;
    v1::End& end = *event.mutable_end() = results;
    end.set_code(static_cast<int>(status.code()));
    end.set_message(std::string(status.message()));

    workers_.Stop([publish = publish_, event] { publish(event); });
    for (const caf::actor& stage : std::exchange(stages_, {})) Dismiss(stage);
    ranking_ = nullptr;
    study_.reset();
    outcomes_.clear();
    quit();
  }

  WorkShare workers_;
  v1::StudySpec spec_;
  Budget budget_;
  std::string folder_;
  std::function<void(v1::Event)> publish_;
  std::vector<caf::actor> stages_;
  RankingStage ranking_;
  StudyPointer study_;
  std::vector<Outcome> outcomes_;
  int64_t released_ = 0;
  int64_t finished_ = 0;
  int64_t concluded_ = 0;
};

}  // namespace

Coordinator SpawnCoordinator(caf::actor_system& system, const WorkShare& workers,
                             const v1::StudySpec& spec, const Budget& budget,
                             const std::string& folder,
                             const std::function<void(v1::Event)>& publish) {
  return system.spawn<CoordinatorActor>(workers, spec, budget, folder, publish);
}

}  // namespace ensig
