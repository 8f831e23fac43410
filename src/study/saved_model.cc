#include "src/study/saved_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ensig/features/feature_set.h"
#include "ensig/numeric/ordering.h"
#include "ensig/sequence/bases.h"

namespace ensig {
namespace {

// Platt's scaling: a logistic regression on the score.
absl::StatusOr<v1::Calibration> Calibrate(const HeldOutScores& scores, const Context& context) {
  Sample sample{.rows = std::vector<int32_t>(scores.positives.size() + scores.controls.size()),
                .positives = std::ssize(scores.positives)};
  std::iota(sample.rows.begin(), sample.rows.end(), 0);
  std::vector<float> column = scores.positives;
  column.insert(column.end(), scores.controls.begin(), scores.controls.end());
  ENSIG_ASSIGN_OR_RETURN(const Sweep sweep, Sweep::Fit({column.data(), sample.size(), 1, 1}, sample,
                                                       std::array{0}, {.ridge = 1}, context));
  v1::Calibration calibration;
  // Scores that do no better than chance say nothing, rather than the opposite.
  if (sweep.Weights(1).weights[0] <= 0) return calibration;
  calibration.set_slope(sweep.Weights(1).weights[0]);
  calibration.set_offset(sweep.Weights(1).bias);
  return calibration;
}

void SetQuantiles(std::vector<float> values, google::protobuf::RepeatedField<float>& quantiles) {
  constexpr size_t kMost = 10'001;
  Sort(values);
  const size_t count = std::min(kMost, values.size());
  for (size_t i = 0; i < count; ++i) {
    quantiles.Add(values[i * (values.size() - 1) / std::max<size_t>(1, count - 1)]);
  }
}

std::vector<float> SubstitutionEffects(const Study& study, const UnitResult& refit,
                                       const v1::Model& model, const Context& context) {
  // A gapped model's time for a record grows with the square of its length.
  const int64_t count = model.has_gapped() && model.window() > 2000 ? 50 : 250;
  constexpr int64_t kEach = 8;
  const Sample& sample = study.contrasts[refit.unit.contrast].sample;
  const Encoder encoder(model.features());
  std::vector<float> effects(count * kEach);
  context.ForRanges(count, 25, [&](int64_t begin, int64_t end) {
    std::vector<Record> records;
    for (int64_t draw = begin; draw < end; ++draw) {
      Random random = Random(study.spec.seed(), Stream::kSubstitutions).For(draw);
      const std::string& whole = study.records[sample.rows[random.Below(sample.positives)]].bases;
      const std::string bases =
          whole.substr(random.Below(std::max<int64_t>(0, std::ssize(whole) - model.window()) + 1),
                       model.window());
      records.push_back({.bases = bases});
      for (int change = 0; change < kEach; ++change) {
        // In the middle quarter, where a variant's window has its variant.
        const int64_t at = std::ssize(bases) * 3 / 8 + random.Below(std::ssize(bases) / 4 + 1);
        char& base = records.emplace_back(Record{.bases = bases}).bases[at];
        base = kBaseLetters[(BaseCode(base) + 1 + random.Below(3)) % 4];
      }
    }
    const auto scores = ScoreRecords(*refit.classifier, encoder, /*span=*/0, records, context);
    for (int64_t i = 0; i < (end - begin) * kEach; ++i) {
      const int64_t original = i / kEach * (kEach + 1);
      effects[begin * kEach + i] =
          static_cast<float>(std::abs(*scores[original + 1 + i % kEach] - *scores[original]));
    }
  });
  return effects;
}

}  // namespace

absl::StatusOr<v1::Model> ModelOf(const Study& study, std::span<const HeldOutScores> runs,
                                  const UnitResult& refit, const Context& context) {
  const Contrast& contrast = study.contrasts[refit.unit.contrast];
  const Method& method = study.methods[refit.unit.method];
  v1::Model model;
  model.set_contrast(contrast.name);
  model.set_learner(method.learner_name);
  *model.mutable_features() = SubsetOf(study.tables[method.feature_set].set, refit.columns);
  refit.classifier->Save(model);
  std::vector<int64_t> lengths;
  for (const int32_t row : contrast.sample.rows) {
    lengths.push_back(std::ssize(study.records[row].bases));
    if (refit.ranking != nullptr && row < study.first_made) {
      model.add_chosen_on(study.fingerprints[row]);
    }
  }
  std::ranges::sort(*model.mutable_chosen_on());
  model.set_window(Median(lengths));

  // The learner's own scores come from the settings of this very fit, so they are preferred.

  HeldOutScores held_out;
  if (const std::span<const float> own = refit.classifier->held_out(); !own.empty()) {
    held_out.Add(own, contrast.sample.positives, std::ssize(own));
  } else {
    for (const HeldOutScores& run : runs) held_out.Add(run);
  }
  if (!model.has_calibration() && !held_out.controls.empty()) {
    ENSIG_ASSIGN_OR_RETURN(*model.mutable_calibration(), Calibrate(held_out, context));
  }
  SetQuantiles(held_out.controls, *model.mutable_control_scores());
  SetQuantiles(SubstitutionEffects(study, refit, model, context),
               *model.mutable_substitution_effects());
  ENSIG_RETURN_IF_ERROR(
      CheckRange("the model's size in MiB", model.ByteSizeLong() >> 20, 0U, 2000U));
  ENSIG_RETURN_IF_ERROR(context.Check());
  return model;
}

}  // namespace ensig
