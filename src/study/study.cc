#include "ensig/study/study.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "ensig/genome/selection.h"
#include "ensig/study/shard.h"
#include "ensig/study/spec.h"
#include "src/study/cohort.h"
#include "src/study/footprint.h"
#include "src/study/methods.h"

namespace ensig {
namespace {

Validation ValidationOf(const v1::StudySpec& spec) {
  if (spec.analysis() == v1::ANALYSIS_TRAIN || spec.has_consensus()) {
    // A consensus adds one fold of a second round, which is its 20% hold-out.
    const int runs = (kFolds + (spec.has_consensus() ? 1 : 0)) * spec.runs();
    return {.shares = std::vector(kFolds, 1.0 / kFolds), .rotate = true, .runs = runs};
  }
  if (spec.analysis() == v1::ANALYSIS_COMPARE) {
    return {.shares = {0.6, 0.4},
            .down_sample = IsPublished(spec),
            .sees_test = IsPublished(spec) && spec.grid(),
            .runs = spec.runs()};
  }
  if (IsPublished(spec)) {
    return {.shares = {0.2, 0.8}, .down_sample = true, .sees_test = true, .runs = spec.runs()};
  }
  return {.shares = {0.6, 0.2, 0.2}, .runs = spec.runs()};
}

}  // namespace

absl::StatusOr<Study> Ingest(const v1::StudySpec& spec, const Budget& budget,
                             const Context& context) {
  Study study{.spec = spec, .validation = ValidationOf(spec)};
  ENSIG_RETURN_IF_ERROR(CheckShards(spec));
  ENSIG_ASSIGN_OR_RETURN(const std::vector<MethodFeatures> feature_sets, LoadMethodFeatures(spec));
  if (spec.has_motifs()) {
    ENSIG_ASSIGN_OR_RETURN(study.motifs, ReadMotifs(SourceOf(spec.motifs())));
  }
  int span = 1;
  for (const MethodFeatures& features : feature_sets)
    span = std::max(span, features.loaded.set.span());
  ENSIG_ASSIGN_OR_RETURN(const int64_t genome_bytes, GatherCohort(study, span, budget, context));
  ENSIG_RETURN_IF_ERROR(context.Check());
  if (!study.contrasts.empty() && !feature_sets.empty())
    ENSIG_RETURN_IF_ERROR(PlanMethods(study, feature_sets));
  ChooseUnits(study);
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
        method.sweeps() ? std::min<int64_t>(study.spec.max_size(), std::ssize(method.columns)) : 1;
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
