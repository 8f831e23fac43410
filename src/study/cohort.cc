#include "src/study/cohort.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "ensig/controls/matched.h"
#include "ensig/controls/simulation.h"
#include "ensig/controls/synthetic.h"
#include "ensig/runtime/limits.h"
#include "ensig/study/spec.h"
#include "src/study/atlas.h"
#include "src/study/contrast.h"
#include "src/study/footprint.h"
#include "src/study/inputs.h"

namespace ensig {

std::vector<int32_t> Enrol(Study& study, std::vector<Record> records, const Context& context) {
  const int64_t first = std::ssize(study.records);
  std::vector<int32_t> rows(records.size());
  std::iota(rows.begin(), rows.end(), first);
  study.fingerprints.resize(first + records.size());
  const bool is_split = study.spec.analysis() != v1::ANALYSIS_CONTROLS;
  context.ForRanges(is_split ? std::ssize(records) : 0, 4096, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      study.fingerprints[first + i] = Fingerprint(records[i].bases);
    }
  });
  study.records.insert(study.records.end(), std::move_iterator(records.begin()),
                       std::move_iterator(records.end()));
  return rows;
}

namespace {

void NoteLengths(std::span<const Record> records, Notes& notes) {
  std::vector<int64_t> lengths;
  for (const Record& record : records) lengths.push_back(std::ssize(record.bases));
  std::ranges::sort(lengths);
  const int64_t low = lengths[lengths.size() / 20];
  const int64_t high = lengths[lengths.size() - 1 - lengths.size() / 20];
  if (high < 3 * low && lengths.back() < 20 * high) return;
  notes.Add("lengths_spread",
            fmt::format("positives used whole, though their lengths spread from {} to {} bases; "
                        "--width gives them one size",
                        lengths.front(), lengths.back()),
            std::ssize(records));
}

// Enrols the records of several sets, each only at its first appearance.
class DistinctRecords {
 public:
  explicit DistinctRecords(Study& study)
      : study_(study), rows_(0, Key{&study.records}, Key{&study.records}) {}

  std::vector<int32_t> Add(std::vector<Record> records, const Context& context) {
    int32_t next = static_cast<int32_t>(study_.records.size());
    std::vector<int32_t> rows = Enrol(study_, std::move(records), context);
    for (int32_t& row : rows) {
      std::swap(study_.records[next], study_.records[row]);
      study_.fingerprints[next] = study_.fingerprints[row];
      const auto [known, is_new] = rows_.insert(next);
      row = *known;
      next += is_new ? 1 : 0;
    }
    study_.records.resize(next);
    study_.fingerprints.resize(next);
    return rows;
  }

 private:
  struct Key {
    const std::vector<Record>* records;

    size_t operator()(int32_t row) const {
      const Record& record = (*records)[row];
      return absl::HashOf(record.bases, record.interval ? record.interval->start : 0, record.group);
    }
    bool operator()(int32_t first, int32_t second) const {
      const Record& a = (*records)[first];
      const Record& b = (*records)[second];
      return a.bases == b.bases && a.interval == b.interval && a.group == b.group;
    }
  };

  Study& study_;
  absl::flat_hash_set<int32_t, Key, Key> rows_;
};

// The records come in this order: positives, given controls, the independent test, made controls.
class Gathering {
 public:
  Gathering(Study& study, int span, const Budget& budget, const Context& context)
      : study_(study),
        spec_(study.spec),
        span_(span),
        budget_(budget),
        context_(context),
        reader_(spec_, span, budget, context, study.notes) {}

  absl::StatusOr<int64_t> Run() {
    ENSIG_RETURN_IF_ERROR(ReadFiles());
    ENSIG_RETURN_IF_ERROR(EnrolPositives());
    ENSIG_RETURN_IF_ERROR(EnrolGiven());
    study_.first_made = std::ssize(study_.records);
    ENSIG_RETURN_IF_ERROR(MakeControls());
    ENSIG_RETURN_IF_ERROR(context_.Check());
    if (spec_.analysis() == v1::ANALYSIS_CONTROLS) return reader_.genome_bytes();
    ENSIG_RETURN_IF_ERROR(spec_.analysis() == v1::ANALYSIS_ATLAS
                              ? PlanAtlas(study_, sets_, budget_, context_)
                              : AddContrasts(study_, sets_));
    if (spec_.has_test()) {
      Contrast& contrast = study_.contrasts.front();
      ENSIG_ASSIGN_OR_RETURN(contrast.independent, IndependentSample(study_, contrast.sample,
                                                                     test_rows_[0], test_rows_[1]));
    }
    return reader_.genome_bytes();
  }

 private:
  bool ControlsAre(v1::ControlSource source) const { return spec_.controls().source() == source; }

  absl::Status ReadFiles() {
    ENSIG_ASSIGN_OR_RETURN(inputs_, reader_.ReadSets());
    if (ControlsAre(v1::CONTROL_SOURCE_FILE)) {
      ENSIG_ASSIGN_OR_RETURN(given_, reader_.Read(spec_.controls().file()));
    }
    if (spec_.has_test()) {
      for (const v1::File& file : {spec_.test().positives(), spec_.test().controls()}) {
        ENSIG_ASSIGN_OR_RETURN(tests_.emplace_back(), reader_.Read(file));
      }
    }
    for (const auto* files : {&spec_.controls().avoid(), &spec_.selection().drop_overlapping()}) {
      for (const v1::File& file : *files) ENSIG_RETURN_IF_ERROR(avoid_.AddFile(SourceOf(file)));
    }
    return absl::OkStatus();
  }

  absl::Status EnrolPositives() {
    DistinctRecords distinct(study_);
    for (InputSet& input : inputs_) {
      ENSIG_ASSIGN_OR_RETURN(std::vector<Record> records,
                             reader_.Place(std::move(input.positives)));
      sets_.push_back({input.name, inputs_.size() > 1
                                       ? distinct.Add(std::move(records), context_)
                                       : Enrol(study_, std::move(records), context_)});
    }
    positives_ = std::ssize(study_.records);
    if (positives_ == 0) {
      return BadInput("{} has no record left with {} A, C, G or T in a row",
                      spec_.inputs(0).file().name(), span_);
    }
    NoteLengths(study_.records, study_.notes);
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<int32_t>> EnrolEntries(InputEntries& entries) {
    ENSIG_ASSIGN_OR_RETURN(std::vector<Record> records, reader_.Place(std::move(entries)));
    return Enrol(study_, std::move(records), context_);
  }

  absl::Status EnrolGiven() {
    if (ControlsAre(v1::CONTROL_SOURCE_FILE)) {
      ENSIG_ASSIGN_OR_RETURN(const std::vector<int32_t> rows, EnrolEntries(given_));
      ENSIG_RETURN_IF_ERROR(
          CheckMemory(kMemberBytes * std::ssize(rows) * std::ssize(sets_), budget_));
      for (RecordSet& set : sets_) set.controls = rows;
    }
    for (size_t i = 0; i < sets_.size() && ControlsAre(v1::CONTROL_SOURCE_LABELS); ++i) {
      ENSIG_ASSIGN_OR_RETURN(sets_[i].controls, EnrolEntries(inputs_[i].rest));
    }
    for (InputEntries& entries : tests_) {
      ENSIG_ASSIGN_OR_RETURN(test_rows_.emplace_back(), EnrolEntries(entries));
      for (const int32_t row : test_rows_.back()) {
        if (const auto& interval = study_.records[row].interval) avoid_.Add(*interval);
      }
    }
    return absl::OkStatus();
  }

  // One for each positive, which the sets that hold the positive share.
  absl::Status MakeControls() {
    if (!MakesControls(spec_)) return absl::OkStatus();
    ENSIG_RETURN_IF_ERROR(
        CheckRange("the number of records with their controls", 2 * positives_, 0, kMaxRecords));
    const auto positives = std::span(study_.records).first(positives_);
    const Random random(spec_.seed(), Stream::kControls);
    std::vector<Record> controls;
    if (ControlsAre(v1::CONTROL_SOURCE_GENOME)) {
      ENSIG_ASSIGN_OR_RETURN(const Genome* genome, reader_.genome());
      ENSIG_ASSIGN_OR_RETURN(controls, MatchedControls(positives, *genome, std::move(avoid_),
                                                       random, context_, study_.notes));
    } else {
      controls = SyntheticControls(positives, spec_.controls(), random, context_);
    }
    const std::vector<int32_t> rows = Enrol(study_, std::move(controls), context_);
    for (RecordSet& set : sets_) {
      for (const int32_t row : set.positives) set.controls.push_back(rows[row]);
    }
    return absl::OkStatus();
  }

  Study& study_;
  const v1::StudySpec& spec_;
  int span_;
  const Budget& budget_;
  const Context& context_;
  InputReader reader_;
  std::vector<InputSet> inputs_;
  InputEntries given_;
  std::vector<InputEntries> tests_;
  IntervalSet avoid_;
  int64_t positives_ = 0;
  std::vector<RecordSet> sets_;
  std::vector<std::vector<int32_t>> test_rows_;
};

}  // namespace

absl::StatusOr<int64_t> GatherCohort(Study& study, int span, const Budget& budget,
                                     const Context& context) {
  if (study.spec.has_consensus()) return GatherConsensus(study, span, budget, context);
  if (study.spec.analysis() != v1::ANALYSIS_SIMULATE) {
    return Gathering(study, span, budget, context).Run();
  }
  const v1::Simulation& simulation = study.spec.simulation();
  ENSIG_RETURN_IF_ERROR(
      CheckMemory(int64_t{2} * simulation.records() * simulation.length(), budget));
  study.records = Simulate(simulation, Random(study.spec.seed(), Stream::kSimulation), context);
  study.first_made = simulation.records();
  return 0;
}

}  // namespace ensig
