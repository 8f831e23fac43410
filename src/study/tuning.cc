#include "src/study/tuning.h"

#include <algorithm>

#include "ensig/numeric/ordering.h"
#include "ensig/runtime/status.h"

namespace ensig {
namespace {

struct InnerSplit {
  Sample train;
  Sample validation;
};

absl::StatusOr<InnerSplit> SplitInside(const Sample& sample, const Random& random) {
  const auto parts = Partition(sample, std::array{0.75, 0.25}, /*down_sample=*/false, random);
  if (!parts)
    return BadInput(
        "a training part has too few groups to choose a signature or a setting inside it");
  return InnerSplit{sample.Where([&](int64_t at) { return (*parts)[at] == 0; }),
                    sample.Where([&](int64_t at) { return (*parts)[at] == 1; })};
}

}  // namespace

int64_t ValidatedSize(const Sweep& sweep, FloatView features, const Sample& validation, double keep,
                      const Context& context) {
  std::vector<double> leads;
  sweep.Score(features, validation.rows, context, [&](int64_t, std::span<const float> scores) {
    leads.push_back(std::max(0.0, AreasUnderCurves(scores, validation.positives).roc - 0.5));
  });
  if (leads.empty()) return 1;
  const double enough = keep * std::ranges::max(leads);
  return std::ranges::find_if(leads, [&](double lead) { return lead >= enough; }) - leads.begin() +
         1;
}

absl::StatusOr<Ranking> ChooseSignature(const Study& study, const Method& method,
                                        const Sample& train, const Random& random,
                                        const Context& context) {
  const FloatView features = study.tables[method.feature_set].values;
  ENSIG_ASSIGN_OR_RETURN(const InnerSplit split, SplitInside(train, random));
  std::vector<int32_t> columns =
      method.ranker(features, split.train, study.spec.max_size(), context).columns;
  ENSIG_RETURN_IF_ERROR(context.Check());
  columns.resize(std::min<size_t>(study.spec.max_size(), columns.size()));
  ENSIG_ASSIGN_OR_RETURN(const Sweep sweep, Sweep::Fit(features, split.train, columns,
                                                       {.ridge = RidgeOf(study.spec)}, context));
  columns.resize(ValidatedSize(sweep, features, split.validation, study.spec.keep(), context));
  return Ranking{.columns = std::move(columns)};
}

absl::StatusOr<Ranking> ChooseExtremes(const Study& study, const Method& method,
                                       const Sample& train, const Random& /*random*/,
                                       const Context& context) {
  constexpr int kPositive = 15;
  constexpr int kNegative = 5;
  const std::vector<int32_t> order =
      RankByLinearWeight(study.tables[method.feature_set].values, train, context).columns;
  Ranking chosen{.columns = {order.begin(), order.begin() + kPositive}};
  chosen.columns.insert(chosen.columns.end(), order.rbegin(), order.rbegin() + kNegative);
  return chosen;
}

std::vector<Metrics> TryGrid(const Learner& learner, const Classifier& widest, const Dataset& data,
                             const Sample& test, const Context& context) {
  std::vector<Metrics> grid;
  for (const std::vector<double>& scores :
       widest.ScoreSettings(data, test.rows, learner.grid, context)) {
    grid.push_back(Evaluate(std::vector<float>(scores.begin(), scores.end()), test.positives,
                            widest.boundary()));
  }
  return grid;
}

absl::StatusOr<std::vector<Metrics>> TryGridInside(const Learner& learner, const Lesson& lesson,
                                                   const Random& random, const Context& context) {
  ENSIG_ASSIGN_OR_RETURN(const InnerSplit split, SplitInside(lesson.sample, random));
  ENSIG_ASSIGN_OR_RETURN(const auto widest, learner.fit({lesson.data, split.train, lesson.spec,
                                                         lesson.random, false, learner.grid.back()},
                                                        context));
  return TryGrid(learner, *widest, lesson.data, split.validation, context);
}

}  // namespace ensig
