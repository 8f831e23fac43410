#include "src/study/signature.h"

#include <cmath>
#include <numeric>

#include "ensig/features/design.h"
#include "ensig/numeric/ordering.h"
#include "src/study/performance.h"

namespace ensig {
namespace {

// What one motif's frequency does alone. `weight` is in the feature's own units.
v1::SignatureMotif Describe(std::span<const float> values, int64_t positives, double weight) {
  const auto mean = [](std::span<const float> part) {
    return std::accumulate(part.begin(), part.end(), 0.0) / static_cast<double>(part.size());
  };
  const double overall = mean(values);
  double squares = 0;
  for (const float value : values) squares += (value - overall) * (value - overall);
  // A class without the motif is given a thousandth of the overall mean, so the ratio is finite.
  const auto floored = [&](double class_mean) {
    return class_mean > 0 ? class_mean : overall / 1000;
  };
  v1::SignatureMotif motif;
  if (overall > 0) {
    motif.set_log2_enrichment(std::log2(floored(mean(values.first(positives))) /
                                        floored(mean(values.subspan(positives)))));
  }
  motif.set_auroc(AreasUnderCurves(values, positives).roc);
  motif.set_weight(weight * std::sqrt(squares / static_cast<double>(values.size())));
  return motif;
}

}  // namespace

v1::Signature SignatureOf(const Sample& sample, const FeatureTable& table,
                          const MethodResults& results, const UnitResult& refit,
                          const std::optional<v1::Model>& model) {
  v1::Signature signature;
  signature.set_found(model.has_value());
  for (size_t rank = 0; rank < refit.ranking->columns.size(); ++rank) {
    v1::RankedMotif& ranked = *signature.add_ranking();
    ranked.set_motif(table.set.features(refit.ranking->columns[rank]).name());
    ranked.set_score(refit.ranking->scores[rank]);
  }
  for (const Metrics& point : MeanCurve(results.runs)) *signature.add_curve() = ToMessage(point);
  std::vector<int> chosen(table.values.cols);
  for (const UnitResult& run : results.runs) {
    for (const int32_t column : run.columns) ++chosen[column];
    signature.set_fits(signature.fits() + static_cast<int>(run.curve.size()));
    signature.set_separated_fits(signature.separated_fits() + static_cast<int>(run.separated));
  }
  if (!model) return signature;
  const Matrix<float> values(std::ssize(refit.columns), sample.size(), Uninitialized());
  GatherColumns(table.values, sample.rows, refit.columns, values);
  for (int j = 0; j < values.rows; ++j) {
    v1::SignatureMotif& motif = *signature.add_motifs();
    motif = Describe(values.Row(j), sample.positives, model->linear().weights(j));
    motif.set_motif(model->features().features(j).name());
    motif.set_stability(chosen[refit.columns[j]] / static_cast<double>(results.runs.size()));
  }
  return signature;
}

}  // namespace ensig
