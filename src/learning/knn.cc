#include <algorithm>
#include <limits>
#include <utility>

#include "ensig/features/design.h"
#include "ensig/numeric/ordering.h"
#include "ensig/numeric/products.h"
#include "ensig/runtime/status.h"
#include "src/learning/learners.h"

namespace ensig {
namespace {

// The nearest training records of one query so far, nearest first. Earlier places win ties.
class Nearest {
 public:
  explicit Nearest(int count) : found_(count, {-std::numeric_limits<float>::infinity(), 0}) {}

  void Offer(std::span<const float> closeness, int64_t first) {
    for (size_t i = 0; (i = NextAbove(closeness, i, found_.back().first)) < closeness.size(); ++i) {
      found_.back() = {closeness[i], first + i};
      for (size_t at = found_.size() - 1; at > 0 && found_[at - 1].first < closeness[i]; --at) {
        std::swap(found_[at], found_[at - 1]);
      }
    }
  }

  // The positives' share of the vote. The nearest record breaks a tie.
  double Vote(size_t voters, const std::vector<bool>& is_positive, double positive_weight) const {
    const auto nearest = std::span(found_).first(std::min(voters, found_.size()));
    const auto votes = static_cast<double>(std::ranges::count_if(
        nearest, [&](const auto& entry) { return is_positive[entry.second]; }));
    const double share = votes * positive_weight /
                         (votes * positive_weight + (static_cast<double>(nearest.size()) - votes));
    return share != 0.5 ? share : share + (is_positive[found_[0].second] ? 0.001 : -0.001);
  }

 private:
  std::vector<std::pair<float, int64_t>> found_;
};

// |q − x|² is least where q · x − |x|² / 2 is greatest, which is one matrix product.
class Knn final : public Classifier {
 public:
  explicit Knn(v1::KnnModel model)
      : model_(std::move(model)),
        width_(model_.means_size()),
        records_(model_.values_size() / width_),
        panels_((records_ + kPanel - 1) / kPanel * (width_ + 1), kPanel) {
    // The classes take turns, so that neither is favoured among records at the same distance.
    for (int64_t i = 0; i < records_; ++i) {
      const int64_t positives_before = i * model_.positives() / records_;
      is_positive_.push_back((i + 1) * model_.positives() / records_ > positives_before);
      const int64_t row =
          is_positive_.back() ? positives_before : model_.positives() + i - positives_before;
      const MatrixView<float> panel = Panel(i / kPanel);
      for (int64_t j = 0; j < width_; ++j) {
        const float value = panel[j][i % kPanel] =
            model_.values(static_cast<int>(row * width_ + j));
        panel[width_][i % kPanel] -= value * value / 2;
      }
    }
  }

  std::vector<double> Score(const Dataset& data, std::span<const int32_t> rows,
                            const Context& context) const override {
    return ScoreSettings(data, rows, std::array{model_.neighbors()}, context).front();
  }

  std::vector<std::vector<double>> ScoreSettings(const Dataset& data, std::span<const int32_t> rows,
                                                 std::span<const int> settings,
                                                 const Context& context) const override {
    constexpr int64_t kPanelsAtOnce = 16;
    std::vector scores(settings.size(), std::vector<double>(rows.size()));
    context.ForRanges(std::ssize(rows), 256, [&](int64_t begin, int64_t end) {
      const Matrix<float> queries(end - begin, width_ + 1);
      for (int64_t i = 0; i < queries.rows; ++i) {
        for (int j = 0; j < width_; ++j) {
          queries[i][j] = (data.features[rows[begin + i]][data.columns[j]] - model_.means(j)) *
                          model_.scales(j);
        }
        queries[i][width_] = 1;
      }
      std::vector<Nearest> nearest(queries.rows, Nearest(model_.neighbors()));
      const Matrix<float> closeness(queries.rows, kPanelsAtOnce * kPanel + kLanes);
      for (int64_t first = 0; first < records_ && !context.stopped();
           first += kPanelsAtOnce * kPanel) {
        const int64_t count = std::min(kPanelsAtOnce * kPanel, records_ - first);
        for (int64_t at = 0; at < count; at += kPanel) {
          Multiply(queries, Panel((first + at) / kPanel), closeness.Cols(at, kPanel));
        }
        for (int64_t i = 0; i < queries.rows; ++i) {
          nearest[i].Offer(closeness.Row(i).first(count), first);
        }
      }
      for (int64_t i = 0; i < queries.rows; ++i) {
        for (size_t k = 0; k < settings.size(); ++k) {
          scores[k][begin + i] =
              nearest[i].Vote(settings[k], is_positive_, model_.positive_weight());
        }
      }
    });
    return scores;
  }

  void Save(v1::Model& model) const override { *model.mutable_knn() = model_; }
  float boundary() const override { return 0.5; }

 private:
  static constexpr int64_t kPanel = kBand;

  // A column for each of kPanel records: its features, then −|x|² / 2.
  MatrixView<float> Panel(int64_t index) const {
    return panels_.Rows(index * (width_ + 1), width_ + 1);
  }

  v1::KnnModel model_;
  int64_t width_;
  int64_t records_;
  Matrix<float> panels_;
  std::vector<bool> is_positive_;  // For each place in the panels.
};

ClassifierOr Fit(const Lesson& lesson, const Context& /*context*/) {
  const Sample& sample = lesson.sample;
  const int64_t width = std::ssize(lesson.data.columns);
  ENSIG_RETURN_IF_ERROR(
      CheckRange("for knn, records times features", sample.size() * width, 1, 500'000'000));
  const Design design = Standardize(lesson.data.features, sample, lesson.data.columns);
  v1::KnnModel model;
  const int neighbors =
      lesson.setting.value_or(lesson.spec.has_neighbors() ? lesson.spec.neighbors() : 8);
  model.set_neighbors(static_cast<int>(std::min<int64_t>(sample.size(), neighbors)));
  model.set_positives(static_cast<int>(sample.positives));
  // Folds are a record or two from even, which must not decide tied votes.
  const double ratio = sample.positive_weight() / sample.control_weight();
  model.set_positive_weight(
      lesson.spec.protocol() == v1::PROTOCOL_PUBLISHED || std::abs(ratio - 1) < 0.05 ? 1 : ratio);
  model.mutable_means()->Add(design.scaling.means.begin(), design.scaling.means.end());
  model.mutable_scales()->Add(design.scaling.scales.begin(), design.scaling.scales.end());
  for (int64_t i = 0; i < sample.size(); ++i) {
    model.mutable_values()->Add(design.matrix[i] + 1, design.matrix[i] + 1 + width);
  }
  return std::make_unique<Knn>(std::move(model));
}

ClassifierOr Load(const v1::Model& model) {
  const v1::KnnModel& knn = model.knn();
  const int width = model.features().features_size();
  if (knn.means_size() != width || knn.scales_size() != width || knn.values_size() % width != 0 ||
      knn.neighbors() < 1 || knn.neighbors() > knn.values_size() / width || knn.positives() < 0 ||
      knn.positives() > knn.values_size() / width || !(knn.positive_weight() > 0) ||
      !IsSane(knn.positive_weight())) {
    return BadInput("its neighbours do not fit its features");
  }
  return std::make_unique<Knn>(knn);
}

int64_t FitBytes(const v1::StudySpec& /*spec*/, int64_t records, int64_t features) {
  return 16 * records * features;
}

constexpr std::array kGrid = {3, 4, 5, 6, 7, 8, 20};

}  // namespace

const Learner kKnnLearner{.fit = Fit, .load = Load, .fit_bytes = FitBytes, .grid = kGrid};

}  // namespace ensig
