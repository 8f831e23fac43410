#include "ensig/study/study.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "ensig/features/feature_set.h"
#include "ensig/genome/selection.h"
#include "ensig/sequence/bases.h"
#include "ensig/study/spec.h"
#include "src/study/cohort.h"

namespace ensig {
namespace {

Validation ValidationOf(const v1::StudySpec& spec) {
  if (spec.analysis() == v1::ANALYSIS_TRAIN || spec.has_consensus()) {
    // A consensus adds one fold of a second round, which is its 20% hold-out.
    const int runs = (kFolds + (spec.has_consensus() ? 1 : 0)) * spec.runs();
    return {.shares = std::vector(kFolds, 1.0 / kFolds), .rotate = true, .runs = runs};
  }
  if (spec.protocol() == v1::PROTOCOL_PUBLISHED) {
    return {.shares = {0.2, 0.8}, .down_sample = true, .sees_test = true, .runs = spec.runs()};
  }
  return {.shares = {0.6, 0.2, 0.2}, .runs = spec.runs()};
}

int AddTable(Study& study, const v1::FeatureSet& set) {
  study.tables.push_back({.set = set, .encoder = Encoder(set)});
  return static_cast<int>(study.tables.size()) - 1;
}

absl::Status AddMethod(Study& study, Method method) {
  if (!method.ranker_name.empty()) {
    ENSIG_ASSIGN_OR_RETURN(method.ranker, FindRanker(method.ranker_name));
  }
  ENSIG_ASSIGN_OR_RETURN(method.learner, FindLearner(method.learner_name));
  if (method.columns.empty()) {
    method.columns.resize(study.tables[method.feature_set].set.features_size());
    std::iota(method.columns.begin(), method.columns.end(), 0);
  }
  study.methods.push_back(std::move(method));
  return absl::OkStatus();
}

// Lower case means repeats only if each class has both cases.
bool IsSoftMasked(const Study& study) {
  return std::ranges::all_of(study.contrasts, [&](const Contrast& contrast) {
    std::array<Composition, 2> classes;
    for (int64_t at = 0; at < contrast.sample.size(); ++at) {
      classes[at < contrast.sample.positives ? 0 : 1] +=
          CompositionOf(study.records[contrast.sample.rows[at]].bases);
    }
    return classes[0].soft_masked() && classes[1].soft_masked();
  });
}

absl::Status AddBaselines(Study& study) {
  const v1::FeatureSet baselines = BaselineFeatures();
  const int table = AddTable(study, baselines);
  for (int32_t column = 0; column < baselines.features_size(); ++column) {
    const v1::Feature& feature = baselines.features(column);
    if (feature.measure() == v1::MEASURE_REPEAT && !IsSoftMasked(study)) continue;
    ENSIG_RETURN_IF_ERROR(AddMethod(study, {.name = feature.name(),
                                            .feature_set = table,
                                            .columns = {column},
                                            .learner_name = "logistic",
                                            .baseline = true,
                                            .refit = study.spec.has_test()}));
  }
  return absl::OkStatus();
}

absl::Status CheckUnseen(const Study& study, const LoadedFeatures& features) {
  const auto seen = std::ranges::count_if(
      std::span(study.fingerprints).first(study.first_made), [&](uint64_t fingerprint) {
        return std::ranges::binary_search(features.chosen_on, fingerprint);
      });
  if (seen == 0) return absl::OkStatus();
  return BadInput(
      "the motifs of {} were chosen on {} of these records, so testing them here would flatter "
      "them; use other records, for example with --drop-overlapping",
      features.set.name(), seen);
}

// The peak of one unit: its fit, and for a sweep also the ranker's copies and a band of scores.
int64_t UnitBytes(const Study& study, const Method& method, int64_t records) {
  const int64_t features = Padded(std::ssize(method.columns) + 2);
  if (method.ranker == nullptr) return method.learner->fit_bytes(study.spec, records, features);
  const int64_t fitted = std::min<int64_t>(features, study.spec.max_size());
  return std::max(method.learner->fit_bytes(study.spec, records, fitted),
                  4 * features * (records + 2 * features)) +
         std::min<int64_t>(4 * records * fitted, 100 << 20);
}

absl::Status FitToBudget(Study& study, int64_t genome_bytes, const Budget& budget) {
  int64_t record_bytes = 0;
  for (const Record& record : study.records) {
    record_bytes += std::ssize(record.bases) + std::ssize(record.id) + 300;
  }
  // The scan for known motifs takes nine bytes a base.
  int64_t held = record_bytes * (study.motifs.empty() ? 1 : 10);
  for (const FeatureTable& table : study.tables) {
    held += 4 * std::ssize(study.records) * Padded(table.encoder.width());
  }
  int64_t largest = 0;
  for (const Contrast& contrast : study.contrasts) {
    largest = std::max(largest, contrast.sample.size());
  }
  int64_t unit = 1;
  for (const Method& method : study.methods) {
    unit = std::max(unit, UnitBytes(study, method, largest));
  }
  ENSIG_RETURN_IF_ERROR(CheckMemory(held + unit, budget));
  study.concurrent_fits =
      static_cast<int>(std::min<int64_t>(budget.threads, (budget.memory_bytes - held) / unit));
  study.memory_bytes = std::max(record_bytes + genome_bytes, held + study.concurrent_fits * unit);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Study> Ingest(const v1::StudySpec& spec, const Budget& budget,
                             const Context& context) {
  Study study{.spec = spec, .validation = ValidationOf(spec)};
  std::vector<LoadedFeatures> feature_sets;
  for (const v1::Features& features : spec.features()) {
    ENSIG_ASSIGN_OR_RETURN(feature_sets.emplace_back(), LoadFeatures(features));
  }
  if (spec.has_gapped()) feature_sets.push_back({GappedFeatures(spec.gapped().kernel())});
  if (spec.has_motifs()) {
    ENSIG_ASSIGN_OR_RETURN(study.motifs, ReadMotifs(SourceOf(spec.motifs())));
  }
  int span = 1;
  for (const LoadedFeatures& features : feature_sets) span = std::max(span, features.set.span());
  ENSIG_ASSIGN_OR_RETURN(const int64_t genome_bytes, GatherCohort(study, span, budget, context));
  ENSIG_RETURN_IF_ERROR(context.Check());
  if (!study.contrasts.empty()) {
    for (const LoadedFeatures& features : feature_sets) {
      ENSIG_RETURN_IF_ERROR(CheckUnseen(study, features));
      ENSIG_RETURN_IF_ERROR(
          AddMethod(study, {.name = features.set.name(),
                            .feature_set = AddTable(study, features.set),
                            .ranker_name = spec.rankers().empty() ? "" : spec.rankers(0),
                            .learner_name = spec.learners().empty() ? "logistic" : spec.learners(0),
                            .refit = !spec.has_consensus(),
                            .keeps_calls = spec.has_consensus()}));
    }
    if (study.validation.runs > 0 || spec.has_test()) ENSIG_RETURN_IF_ERROR(AddBaselines(study));
  }
  ENSIG_RETURN_IF_ERROR(FitToBudget(study, genome_bytes, budget));
  for (FeatureTable& table : study.tables) {
    table.values = Matrix<float>(std::ssize(study.records), table.encoder.width(), Uninitialized());
  }
  return study;
}

void EncodeRecords(const Study& study, int64_t begin, int64_t end) {
  for (const FeatureTable& table : study.tables) {
    table.encoder.Encode(std::span(study.records).subspan(begin, end - begin),
                         table.values.Rows(begin, end - begin));
  }
}

v1::Cost CostOf(const Study& study) {
  int64_t fits = 0;
  for (const Method& method : study.methods) {
    fits +=
        method.ranker ? std::min<int64_t>(study.spec.max_size(), std::ssize(method.columns)) : 1;
  }
  v1::Cost cost;
  cost.set_records(static_cast<int32_t>(study.records.size()));
  cost.set_units(static_cast<int32_t>(study.units()));
  cost.set_fits(static_cast<double>(fits * std::ssize(study.contrasts) * study.validation.runs));
  return cost;
}

void CopyNotes(const Notes& notes, google::protobuf::RepeatedPtrField<v1::Note>& messages) {
  for (const Note& note : notes.all()) {
    v1::Note& message = *messages.Add();
    message.set_code(note.code);
    message.set_text(note.text);
    message.set_count(note.count);
  }
}

}  // namespace ensig
