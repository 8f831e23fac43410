#include <algorithm>
#include <mutex>
#include <utility>

#include "ensig/features/encoder.h"
#include "ensig/features/feature_set.h"
#include "ensig/learning/sweep.h"
#include "ensig/runtime/status.h"
#include "ensig/sequence/bases.h"
#include "src/learning/learners.h"

namespace ensig {
namespace {

class Linear : public Classifier {
 public:
  explicit Linear(LinearWeights linear) : linear_(std::move(linear)) {}

  std::vector<double> Score(const Dataset& data, std::span<const int32_t> rows,
                            const Context& /*context*/) const override {
    std::vector<double> scores;
    scores.reserve(rows.size());
    for (const int32_t row : rows) {
      const float* values = data.features[row];
      double score = linear_.bias;
#pragma omp simd reduction(+ : score)
      for (size_t j = 0; j < data.columns.size(); ++j) {
        score += linear_.weights[j] * values[data.columns[j]];
      }
      scores.push_back(score);
    }
    return scores;
  }

  void Save(v1::Model& model) const override {
    model.mutable_linear()->set_bias(linear_.bias);
    model.mutable_linear()->mutable_weights()->Assign(linear_.weights.begin(),
                                                      linear_.weights.end());
    model.mutable_calibration()->set_slope(1);
  }

 protected:
  const LinearWeights& linear() const { return linear_; }

 private:
  LinearWeights linear_;
};

// A linear model that knows its motifs, and so is a sum over their occurrences.
class MotifLinear final : public Linear, public Additive {
 public:
  MotifLinear(LinearWeights linear, const v1::FeatureSet& features)
      : Linear(std::move(linear)),
        encoder_(features),
        cell_weights_(encoder_.CellWeights(this->linear().weights)) {}

  const Additive* additive() const override { return this; }

  Explanation Explain(std::string_view bases) const override {
    return {linear().bias, encoder_.Attribute(bases, linear().weights, cell_weights_)};
  }

  // Each l-mer stands for the k-mers that start where it does; the last one adds those after it.
  std::vector<double> ScoreWindows(std::string_view bases, int64_t window,
                                   int64_t step) const override {
    const int length = encoder_.lmer_length();
    if (length == 0 || window < length) return {};
    const std::shared_ptr<const WindowTables> tables = TablesFor(window);
    const LmerTable& starts = tables->starts;
    thread_local std::vector<uint32_t> codes;
    starts.Codes(bases, codes);
    std::vector<double> scores = starts.WindowSums(codes, window - length + 1, step);
    for (size_t i = 0; i < scores.size(); ++i) {
      scores[i] += linear().bias + tables->tails[codes[i * step + window - length]];
    }
    return scores;
  }

  // A k-mer's term is shared among the l-mers that hold it.
  std::shared_ptr<const LmerTable> LmerWeights(int64_t window) const override {
    const int length = encoder_.lmer_length();
    if (length == 0) return nullptr;
    return std::make_shared<LmerTable>(Table([&](const std::string& lmer) {
      double sum = 0;
      for (int k = 1; k <= length; ++k) {
        for (int at = 0; at + k <= length; ++at) {
          sum += Term(lmer.substr(at, k), window) / (length - k + 1);
        }
      }
      return sum;
    }));
  }

 private:
  struct WindowTables {
    int64_t window;
    LmerTable starts;
    LmerTable tails;
  };

  std::shared_ptr<const WindowTables> TablesFor(int64_t window) const {
    const std::scoped_lock lock(mutex_);
    if (!latest_ || latest_->window != window) {
      latest_ = std::make_shared<WindowTables>(WindowTables{
          window, Table([&](const std::string& lmer) { return Terms(lmer, 0, 1, window); }),
          Table([&](const std::string& lmer) { return Terms(lmer, 1, lmer.size(), window); })});
    }
    return latest_;
  }

  double Term(std::string_view kmer, int64_t window) const {
    return encoder_.Term(kmer, cell_weights_, window);
  }

  // Of the k-mers that start in [first, end).
  double Terms(std::string_view lmer, size_t first, size_t end, int64_t window) const {
    double sum = 0;
    for (size_t at = first; at < end; ++at) {
      for (size_t k = 1; at + k <= lmer.size(); ++k) sum += Term(lmer.substr(at, k), window);
    }
    return sum;
  }

  template <typename Value>
  LmerTable Table(Value value) const {
    LmerTable table(encoder_.lmer_length());
    for (uint32_t index = 0; index < 1U << (2 * table.length()); ++index) {
      const std::string lmer = LmerAt(index, table.length());
      table.At(lmer) = static_cast<float>(value(lmer));
    }
    return table;
  }

  Encoder encoder_;
  std::vector<double> cell_weights_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const WindowTables> latest_;
};

ClassifierOr Fit(const Lesson& lesson, const Context& context) {
  const int64_t size = std::ssize(lesson.data.columns);
  ENSIG_ASSIGN_OR_RETURN(const Sweep sweep,
                         Sweep::Fit(lesson.data.features, lesson.sample, lesson.data.columns,
                                    {.ridge = RidgeOf(lesson.spec), .first_size = size}, context));
  return std::make_unique<Linear>(sweep.Weights(size));
}

ClassifierOr Load(const v1::Model& model) {
  const v1::LinearModel& linear = model.linear();
  if (!model.has_linear() || linear.weights_size() != model.features().features_size() ||
      !IsSane(linear.bias()) || !std::ranges::all_of(linear.weights(), IsSane)) {
    return BadInput("its weights do not fit its features");
  }
  return std::make_unique<MotifLinear>(
      LinearWeights{linear.bias(), {linear.weights().begin(), linear.weights().end()}},
      model.features());
}

// Two copies of the training features, Gram matrices and their factors, and the solver's rows.
int64_t FitBytes(const v1::StudySpec& /*spec*/, int64_t records, int64_t features) {
  return records * (8 * features + 400) + 40 * features * features;
}

}  // namespace

const Learner kLogisticLearner{.fit = Fit, .load = Load, .fit_bytes = FitBytes};

double RidgeOf(const v1::StudySpec& spec) {
  return spec.protocol() == v1::PROTOCOL_PUBLISHED ? 0 : 1;
}

}  // namespace ensig
