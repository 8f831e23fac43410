#include "src/study/cohort.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "ensig/controls/matched.h"
#include "ensig/controls/simulation.h"
#include "ensig/controls/synthetic.h"
#include "ensig/runtime/limits.h"
#include "src/study/contrast.h"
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

absl::StatusOr<int64_t> GatherContrast(Study& study, int span, const Budget& budget,
                                       const Context& context) {
  const v1::StudySpec& spec = study.spec;
  const v1::ControlSource source = spec.controls().source();
  InputReader reader(spec, span, budget, context, study.notes);
  ENSIG_ASSIGN_OR_RETURN(InputEntries input,
                         reader.Read(spec.inputs(0).file(), spec.selection().label_column()));
  InputEntries given{.file = input.file, .has_bases = input.has_bases};
  ENSIG_ASSIGN_OR_RETURN(given.entries,
                         ChooseEntries(input.entries, spec.selection(), input.file, study.notes));
  if (source == v1::CONTROL_SOURCE_FILE) {
    ENSIG_ASSIGN_OR_RETURN(given, reader.Read(spec.controls().file()));
  }
  std::vector<InputEntries> test_entries;
  if (spec.has_test()) {
    for (const v1::File& file : {spec.test().positives(), spec.test().controls()}) {
      ENSIG_ASSIGN_OR_RETURN(test_entries.emplace_back(), reader.Read(file));
    }
  }
  IntervalSet avoid;
  for (const v1::File& file : spec.controls().avoid()) {
    ENSIG_RETURN_IF_ERROR(avoid.AddFile(SourceOf(file)));
  }

  ENSIG_ASSIGN_OR_RETURN(std::vector<Record> positives, reader.Place(std::move(input)));
  if (positives.empty()) {
    return BadInput("{} has no record left with {} A, C, G or T in a row",
                    spec.inputs(0).file().name(), span);
  }
  NoteLengths(positives, study.notes);
  std::vector<std::vector<Record>> tests;
  for (InputEntries& entries : test_entries) {
    ENSIG_ASSIGN_OR_RETURN(tests.emplace_back(), reader.Place(std::move(entries)));
    for (const Record& record : tests.back()) {
      if (record.interval) avoid.Add(*record.interval);
    }
  }
  const bool is_given = source == v1::CONTROL_SOURCE_FILE || source == v1::CONTROL_SOURCE_LABELS;
  if (!is_given) {
    ENSIG_RETURN_IF_ERROR(CheckRange("the number of records with their controls",
                                     2 * std::ssize(positives), 0, kMaxRecords));
  }
  const Random random(spec.seed(), Stream::kControls);
  std::vector<Record> controls;
  if (is_given) {
    ENSIG_ASSIGN_OR_RETURN(controls, reader.Place(std::move(given)));
  } else if (source == v1::CONTROL_SOURCE_GENOME) {
    ENSIG_ASSIGN_OR_RETURN(const Genome* genome, reader.genome());
    ENSIG_ASSIGN_OR_RETURN(controls, MatchedControls(positives, *genome, std::move(avoid), random,
                                                     context, study.notes));
  } else {
    controls = SyntheticControls(positives, spec.controls(), random, context);
  }
  const std::vector<int32_t> positive_rows = Enrol(study, std::move(positives), context);
  std::vector<int32_t> control_rows;
  if (is_given) control_rows = Enrol(study, std::exchange(controls, {}), context);
  std::vector<std::vector<int32_t>> test_rows(tests.size());
  for (size_t i = 0; i < tests.size(); ++i) {
    test_rows[i] = Enrol(study, std::move(tests[i]), context);
  }
  study.first_made = std::ssize(study.records);
  if (!is_given) control_rows = Enrol(study, std::move(controls), context);
  ENSIG_RETURN_IF_ERROR(context.Check());
  if (spec.analysis() == v1::ANALYSIS_CONTROLS) return reader.genome_bytes();

  Contrast& contrast = study.contrasts.emplace_back(Contrast{.name = spec.inputs(0).name()});
  ENSIG_ASSIGN_OR_RETURN(contrast.sample,
                         GroupedSample(study, positive_rows, control_rows,
                                       !is_given && source != v1::CONTROL_SOURCE_GENOME));
  ENSIG_RETURN_IF_ERROR(CheckSplittable(study, contrast));
  if (spec.has_test()) {
    ENSIG_ASSIGN_OR_RETURN(contrast.independent,
                           IndependentSample(study, contrast.sample, test_rows[0], test_rows[1]));
  }
  return reader.genome_bytes();
}

}  // namespace

absl::Status CheckMemory(int64_t bytes, const Budget& budget) {
  if (bytes <= budget.memory_bytes) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      fmt::format("this study needs at least {} MiB of memory, and {} MiB are allowed; raise "
                  "--memory, or use fewer records or features",
                  (bytes >> 20) + 1, budget.memory_bytes >> 20));
}

absl::StatusOr<int64_t> GatherCohort(Study& study, int span, const Budget& budget,
                                     const Context& context) {
  if (study.spec.has_consensus()) return GatherConsensus(study, span, budget, context);
  if (study.spec.analysis() != v1::ANALYSIS_SIMULATE) {
    return GatherContrast(study, span, budget, context);
  }
  const v1::Simulation& simulation = study.spec.simulation();
  ENSIG_RETURN_IF_ERROR(
      CheckMemory(int64_t{2} * simulation.records() * simulation.length(), budget));
  study.records = Simulate(simulation, Random(study.spec.seed(), Stream::kSimulation), context);
  study.first_made = simulation.records();
  return 0;
}

}  // namespace ensig
