#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "ensig/runtime/status.h"
#include "src/learning/learners.h"
#include "src/learning/tree.h"

namespace ensig {
namespace {

// A copy of these rows, with just the dataset's columns.
Matrix<float> Compact(const Dataset& data, std::span<const int32_t> rows) {
  Matrix<float> values(std::ssize(rows), std::ssize(data.columns), Uninitialized());
  for (int64_t i = 0; i < values.rows; ++i) {
    const float* source = data.features[rows[i]];
    for (int64_t j = 0; j < values.cols; ++j) values[i][j] = source[data.columns[j]];
  }
  return values;
}

// What each tree learns from the records that it did not draw.
struct OutOfBag {
  std::vector<float> scores;
  double accuracy = 0;
  std::vector<double> importance;
};

class Forest final : public Classifier {
 public:
  Forest(std::vector<Tree> trees, OutOfBag out_of_bag)
      : trees_(std::move(trees)), out_of_bag_(std::move(out_of_bag)) {}

  std::vector<double> Score(const Dataset& data, std::span<const int32_t> rows,
                            const Context& context) const override {
    return ScoreSettings(data, rows, std::array{static_cast<int>(trees_.size())}, context).front();
  }

  std::vector<std::vector<double>> ScoreSettings(const Dataset& data, std::span<const int32_t> rows,
                                                 std::span<const int> settings,
                                                 const Context& context) const override {
    std::vector scores(settings.size(), std::vector<double>(rows.size()));
    context.ForRanges(std::ssize(rows), 512, [&](int64_t begin, int64_t end) {
      const Matrix<float> values = Compact(data, rows.subspan(begin, end - begin));
      std::vector<int32_t> all(end - begin);
      std::iota(all.begin(), all.end(), 0);
      std::vector<float> sums(all.size());
      int walked = 0;
      for (size_t k = 0; k < settings.size(); ++k) {
        for (; walked < settings[k]; ++walked) AddLeaves(trees_[walked], values, all, sums);
        for (const int32_t i : all) scores[k][begin + i] = sums[i] / static_cast<double>(walked);
      }
    });
    return scores;
  }

  void Save(v1::Model& model) const override {
    for (const Tree& tree : trees_) {
      v1::Tree& saved = *model.mutable_forest()->add_trees();
      for (const TreeNode& node : tree) {
        saved.add_values(node.value);
        saved.add_features(node.feature);
        saved.add_lefts(node.left);
      }
    }
    if (!out_of_bag_.scores.empty()) {
      model.mutable_forest()->set_out_of_bag_accuracy(out_of_bag_.accuracy);
    }
    model.mutable_forest()->mutable_importance()->Add(out_of_bag_.importance.begin(),
                                                      out_of_bag_.importance.end());
  }

  float boundary() const override { return 0.5; }
  std::span<const float> held_out() const override { return out_of_bag_.scores; }

 private:
  std::vector<Tree> trees_;
  OutOfBag out_of_bag_;
};

// The rigorous protocol draws as many of each class as the smaller has.
std::vector<int32_t> Bootstrap(const Lesson& lesson, Random& random) {
  const Sample& sample = lesson.sample;
  std::vector<int32_t> counts(sample.size());
  if (lesson.spec.protocol() == v1::PROTOCOL_PUBLISHED) {
    for (int64_t draw = 0; draw < sample.size(); ++draw) ++counts[random.Below(sample.size())];
    return counts;
  }
  for (int64_t draw = 0; draw < std::min(sample.positives, sample.controls()); ++draw) {
    ++counts[random.Below(sample.positives)];
    ++counts[sample.positives + random.Below(sample.controls())];
  }
  return counts;
}

// Breiman's permutation importance: the accuracy that a tree loses on its out-of-bag records when
// one feature takes another such record's value. Only features on a record's path can matter.
std::vector<double> AccuracyLost(const Tree& tree, FloatView values, std::span<const int32_t> rows,
                                 int64_t positives, Random& random) {
  std::vector<double> lost(values.cols);
  std::vector<int32_t> last_row(values.cols, -1);
  const auto is_right = [&](int32_t row, int32_t at, int32_t feature, float value) {
    for (const TreeNode* node = &tree[at];; node = &tree[at]) {
      if (node->left == 0) return (node->value > 0.5) == (row < positives) ? 1.0 : 0.0;
      at = node->left +
           ((node->feature == feature ? value : values[row][node->feature]) > node->value ? 1 : 0);
    }
  };
  for (const int32_t row : rows) {
    const double right = is_right(row, 0, -1, 0);
    for (int32_t at = 0; tree[at].left != 0;
         at = tree[at].left + (values[row][tree[at].feature] > tree[at].value ? 1 : 0)) {
      const int32_t feature = tree[at].feature;
      if (std::exchange(last_row[feature], row) == row) continue;
      const float other = values[rows[random.Below(std::ssize(rows))]][feature];
      lost[feature] +=
          (right - is_right(row, at, feature, other)) / static_cast<double>(rows.size());
    }
  }
  return lost;
}

OutOfBag TestOutOfBag(const Lesson& lesson, const std::vector<Tree>& trees,
                      const Context& context) {
  const Sample& sample = lesson.sample;
  const Matrix<float> values = Compact(lesson.data, sample.rows);
  std::vector<std::vector<bool>> is_out(trees.size());
  std::vector<std::vector<double>> lost(trees.size());
  context.ForEach(std::ssize(trees), [&](int64_t t) {
    Random random = lesson.random.For(t);
    std::vector<int32_t> rows;
    for (const int32_t count : Bootstrap(lesson, random)) {
      if (count == 0) rows.push_back(static_cast<int32_t>(is_out[t].size()));
      is_out[t].push_back(count == 0);
    }
    if (lesson.spec.importance()) {
      lost[t] = AccuracyLost(trees[t], values, rows, sample.positives, random);
    }
  });
  OutOfBag result{.scores = std::vector<float>(sample.size())};
  context.ForRanges(sample.size(), 1024, [&](int64_t begin, int64_t end) {
    std::vector<int> votes(end - begin);
    std::vector<int32_t> rows;
    for (size_t t = 0; t < trees.size(); ++t) {
      rows.resize(end - begin);
      size_t count = 0;
      for (int64_t row = begin; row < end; count += is_out[t][row++] ? 1 : 0) {
        rows[count] = static_cast<int32_t>(row);
      }
      rows.resize(count);
      std::vector<float> leaves(count);
      AddLeaves(trees[t], values, rows, leaves);
      for (size_t i = 0; i < count; ++i) {
        result.scores[rows[i]] += leaves[i];
        ++votes[rows[i] - begin];
      }
    }
    for (int64_t row = begin; row < end; ++row) {
      result.scores[row] = votes[row - begin] > 0
                               ? result.scores[row] / static_cast<float>(votes[row - begin])
                               : 0.5F;
    }
  });
  for (int64_t row = 0; row < sample.size(); ++row) {
    result.accuracy += (result.scores[row] > 0.5) == (row < sample.positives) ? 1 : 0;
  }
  result.accuracy /= static_cast<double>(sample.size());
  result.importance.resize(lost[0].size());
  for (const std::vector<double>& own : lost) {
    for (size_t j = 0; j < std::min(own.size(), result.importance.size()); ++j) {
      result.importance[j] += own[j] / static_cast<double>(trees.size());
    }
  }
  return result;
}

ClassifierOr FitTrees(const Lesson& lesson, int default_count, int tried, const Context& context) {
  const BinnedSample sample(lesson.data, lesson.sample, context);
  std::vector<Tree> trees(
      lesson.setting.value_or(lesson.spec.has_trees() ? lesson.spec.trees() : default_count));
  context.ForEach(std::ssize(trees), [&](int64_t t) {
    Random random = lesson.random.For(t);
    const std::vector<int32_t> counts = Bootstrap(lesson, random);
    trees[t] = GrowTree(sample, counts, tried, random);
  });
  OutOfBag out_of_bag = lesson.is_final ? TestOutOfBag(lesson, trees, context) : OutOfBag();
  ENSIG_RETURN_IF_ERROR(context.Check());
  return std::make_unique<Forest>(std::move(trees), std::move(out_of_bag));
}

ClassifierOr FitForest(const Lesson& lesson, const Context& context) {
  return FitTrees(lesson, 100, static_cast<int>(std::sqrt(lesson.data.columns.size())), context);
}

ClassifierOr FitBagged(const Lesson& lesson, const Context& context) {
  return FitTrees(lesson, 150, static_cast<int>(lesson.data.columns.size()), context);
}

ClassifierOr Load(const v1::Model& model) {
  absl::Status damaged = BadInput("its trees are not sound");
  std::vector<Tree> trees;
  for (const v1::Tree& saved : model.forest().trees()) {
    const int size = saved.values_size();
    if (size == 0 || saved.features_size() != size || saved.lefts_size() != size) return damaged;
    Tree& tree = trees.emplace_back(size);
    for (int at = 0; at < size; ++at) {
      const TreeNode& node = tree[at] = {saved.values(at), saved.features(at), saved.lefts(at)};
      // Children come after their parent, so every walk ends.
      const bool leads_on = node.left == 0 || (node.left > at && node.left < size - 1);
      if (!leads_on || !IsSane(node.value) || node.feature < 0 ||
          node.feature >= model.features().features_size()) {
        return damaged;
      }
    }
  }
  if (trees.empty()) return damaged;
  return std::make_unique<Forest>(std::move(trees), OutOfBag());
}

// The bins, a copy of the features, and the trees with their copy in the model.
int64_t FitBytes(const v1::StudySpec& spec, int64_t records, int64_t features) {
  return records * (5 * features + int64_t{12} * (spec.has_trees() ? spec.trees() : 150));
}

constexpr std::array kGrid = {20, 30, 40, 50, 60, 70, 150};

}  // namespace

const Learner kForestLearner{.fit = FitForest, .load = Load, .fit_bytes = FitBytes, .grid = kGrid};
const Learner kBaggedLearner{.fit = FitBagged, .load = Load, .fit_bytes = FitBytes, .grid = kGrid};

}  // namespace ensig
