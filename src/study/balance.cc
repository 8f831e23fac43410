#include "src/study/balance.h"

#include <algorithm>
#include <numeric>

#include "ensig/features/feature_set.h"
#include "ensig/numeric/ordering.h"

namespace ensig {
namespace {

using ByClass = std::array<std::vector<float>, 2>;

v1::Histogram HistogramOf(const std::string& measure, const ByClass& values) {
  constexpr int kBins = 24;
  std::vector<float> all = values[0];
  all.insert(all.end(), values[1].begin(), values[1].end());
  Sort(all);
  const size_t tail = all.size() / 200;
  v1::Histogram histogram;
  histogram.set_measure(measure);
  histogram.set_low(all[tail]);
  histogram.set_bin_width((all[all.size() - 1 - tail] - histogram.low()) / kBins);
  for (const int side : {0, 1}) {
    auto& shares = side == 0 ? *histogram.mutable_positives() : *histogram.mutable_controls();
    shares.Resize(histogram.bin_width() > 0 ? kBins : 1, 0);
    for (const float value : values[side]) {
      const double bin = shares.size() > 1 ? (value - histogram.low()) / histogram.bin_width() : 0;
      ++shares[static_cast<int>(std::clamp<double>(bin, 0, shares.size() - 1))];
    }
    for (float& share : shares) share /= static_cast<float>(values[side].size());
  }
  return histogram;
}

v1::Balance BalanceOf(const Study& study, const std::string& name, const Sample& sample) {
  constexpr size_t kMost = 2000;
  const v1::FeatureSet measures = BaselineFeatures();
  const Encoder encoder(measures);
  std::vector<ByClass> values(encoder.width());
  for (const int side : {0, 1}) {
    const auto rows = side == 0 ? std::span(sample.rows).first(sample.positives)
                                : std::span(sample.rows).subspan(sample.positives);
    std::vector<Record> some(std::min(kMost, rows.size()));
    for (size_t i = 0; i < some.size(); ++i)
      some[i].bases = study.records[rows[i * rows.size() / some.size()]].bases;
    const Matrix<float> table(std::ssize(some), encoder.width());
    encoder.Encode(some, table);
    for (int64_t i = 0; i < table.rows; ++i) {
      for (int64_t j = 0; j < table.cols; ++j) values[j][side].push_back(table[i][j]);
    }
  }
  v1::Balance balance;
  balance.set_contrast(name);
  for (int j = 0; j < measures.features_size(); ++j) {
    *balance.add_histograms() = HistogramOf(measures.features(j).name(), values[j]);
  }
  return balance;
}

}  // namespace

std::vector<v1::Balance> BalancesOf(const Study& study, const Context& context) {
  if (study.contrasts.empty() && !study.spec.has_consensus()) {
    Sample all{.rows = std::vector<int32_t>(study.records.size()), .positives = study.first_made};
    std::iota(all.rows.begin(), all.rows.end(), 0);
    return {BalanceOf(
        study, study.spec.inputs().empty() ? "simulated" : study.spec.inputs(0).name(), all)};
  }
  std::vector<const Contrast*> shown;
  for (size_t i = 0; i < study.contrasts.size(); ++i) {
    if (!study.spec.has_consensus() || i / kConsensusKinds.size() % kDownSamplings == 0)
      shown.push_back(&study.contrasts[i]);
  }
  std::vector<v1::Balance> balances(shown.size());
  context.ForEach(std::ssize(shown), [&](int64_t i) {
    balances[i] = BalanceOf(study, shown[i]->name, shown[i]->sample);
  });
  return balances;
}

}  // namespace ensig
