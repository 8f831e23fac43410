#include "src/learning/gapped_fit.h"

#include <optional>
#include <utility>

#include "ensig/features/gapped_kernel.h"
#include "ensig/numeric/ordering.h"
#include "ensig/runtime/status.h"
#include "ensig/sampling/partition.h"
#include "src/learning/focus.h"
#include "src/learning/svm_solver.h"

namespace ensig {
namespace {

// Multiplies by the kernel matrix of a sample, in time linear in its bases.
class KernelMatrix {
 public:
  KernelMatrix(const Lesson& lesson, const Context& context)
      : lesson_(lesson),
        context_(context),
        kernel_(lesson.spec.gapped().kernel()),
        table_(kernel_.length()) {}

  SvmSolver SolverFor(const v1::GappedSettings& settings) const {
    return {lesson_.sample.size(), lesson_.sample.positives,
            [this, settings](const Eigen::VectorXd& coefficients) {
              Spread(coefficients, settings);
              return Collect(settings);
            }};
  }

  int products() const { return products_; }

  LmerTable TakeWeights(const Eigen::VectorXd& coefficients, const v1::GappedSettings& settings) {
    Spread(coefficients, settings);
    return std::move(table_);
  }

 private:
  const std::string& Bases(int64_t at) const {
    return lesson_.data.records[lesson_.sample.rows[at]].bases;
  }
  double Scale(int64_t at) const {
    return lesson_.data.features[lesson_.sample.rows[at]][lesson_.data.columns[0]];
  }

  void Spread(const Eigen::VectorXd& coefficients, const v1::GappedSettings& settings) const {
    ++products_;
    table_.Clear();
    std::vector<uint32_t> codes;
    for (int64_t at = 0; at < coefficients.size() && !context_.stopped(); ++at) {
      if (coefficients[at] == 0) continue;
      table_.Codes(Bases(at), codes);
      for (const Zone& zone : ZonesOf(std::ssize(codes), settings.focus())) {
        table_.Scatter(zone.Of(std::span(codes)),
                       static_cast<float>(zone.weight * coefficients[at] * Scale(at)));
      }
    }
    table_.AddOtherStrand();
    table_.Convolve(kernel_.Spectrum(settings.smoothing()), context_);
  }

  Eigen::VectorXd Collect(const v1::GappedSettings& settings) const {
    Eigen::VectorXd sums = Eigen::VectorXd::Zero(lesson_.sample.size());
    context_.ForRanges(sums.size(), 512, [&](int64_t begin, int64_t end) {
      std::vector<uint32_t> codes;
      for (int64_t at = begin; at < end; ++at) {
        table_.Codes(Bases(at), codes);
        sums[at] = FocusedSum(table_, codes, settings.focus()) * Scale(at);
      }
    });
    return sums;
  }

  const Lesson& lesson_;
  const Context& context_;
  GappedKernel kernel_;
  LmerTable table_;
  mutable int products_ = 0;
};

Eigen::VectorXd Costs(const Lesson& lesson, double cost) {
  const Sample& sample = lesson.sample;
  Eigen::VectorXd costs = Eigen::VectorXd::Constant(sample.size(), cost);
  if (lesson.spec.protocol() == v1::PROTOCOL_PUBLISHED) return costs;
  costs.head(sample.positives) *= sample.positive_weight();
  costs.tail(sample.controls()) *= sample.control_weight();
  return costs;
}

struct Candidate {
  v1::GappedSettings settings;
  std::vector<float> held_out;
  double auroc = -1;
};

// Chooses the focus, the smoothing and the cost in turn, by cross-validation, unless the user fixed
// them.
class Tuner {
 public:
  Tuner(const Lesson& lesson, const KernelMatrix& matrix, const Context& context)
      : lesson_(lesson), matrix_(matrix), context_(context) {}

  Candidate Choose() {
    const v1::GappedSettings& given = lesson_.spec.gapped().settings();
    best_.settings.set_cost(1);
    best_.settings.set_smoothing(0.55);
    best_.settings.set_focus(0);
    best_.settings.MergeFrom(given);
    if (lesson_.spec.protocol() == v1::PROTOCOL_PUBLISHED) return best_;
    const auto folds = Partition(lesson_.sample, std::vector(kFolds, 1.0),
                                 /*down_sample=*/false, lesson_.random);
    if (!folds) return best_;
    folds_ = *folds;
    const auto with = [&](void (v1::GappedSettings::*set)(double), double value) {
      v1::GappedSettings settings = best_.settings;
      (settings.*set)(value);
      return settings;
    };
    // Another cost keeps the kernel, and so can start from the leader's solution.
    std::optional<SvmSolver> leader;
    const auto leads = [&](const v1::GappedSettings& settings) {
      SvmSolver solver = matrix_.SolverFor(settings);
      const bool improves = Improves(solver, settings);
      if (improves) leader = std::move(solver);
      return improves;
    };
    leads(best_.settings);
    if (!given.has_focus()) leads(with(&v1::GappedSettings::set_focus, 0.5));
    if (!given.has_smoothing() && !leads(with(&v1::GappedSettings::set_smoothing, 0.85))) {
      leads(with(&v1::GappedSettings::set_smoothing, 0.35));
    }
    if (!given.has_cost() && !Improves(*leader, with(&v1::GappedSettings::set_cost, 2.5))) {
      Improves(*leader, with(&v1::GappedSettings::set_cost, 0.5));
    }
    return best_;
  }

 private:
  static constexpr int kFolds = 4;

  bool Improves(SvmSolver& solver, const v1::GappedSettings& settings) {
    // Enough to rank the held-out records.
    constexpr double kTolerance = 0.1;
    Candidate candidate{settings, std::vector<float>(folds_.size())};
    for (int fold = 0; fold < kFolds; ++fold) {
      Eigen::VectorXd costs = Costs(lesson_, settings.cost());
      for (int64_t at = 0; at < costs.size(); ++at) costs[at] *= folds_[at] == fold ? 0 : 1;
      solver.Solve(costs, kTolerance, context_);
      const Eigen::VectorXd scores = solver.Scores();
      for (int64_t at = 0; at < scores.size(); ++at) {
        if (folds_[at] == fold) candidate.held_out[at] = static_cast<float>(scores[at]);
      }
    }
    candidate.auroc = AreasUnderCurves(candidate.held_out, lesson_.sample.positives).roc;
    if (candidate.auroc <= best_.auroc) return false;
    best_ = std::move(candidate);
    return true;
  }

  const Lesson& lesson_;
  const KernelMatrix& matrix_;
  const Context& context_;
  std::vector<uint8_t> folds_;
  Candidate best_;
};

}  // namespace

absl::StatusOr<GappedFit> FitGapped(const Lesson& lesson, const Context& context) {
  // LS-GKM's own default.
  constexpr double kTolerance = 0.001;
  KernelMatrix matrix(lesson, context);
  Candidate chosen = Tuner(lesson, matrix, context).Choose();
  SvmSolver solver = matrix.SolverFor(chosen.settings);
  const bool converged = solver.Solve(Costs(lesson, chosen.settings.cost()), kTolerance, context);
  GappedFit fit{matrix.TakeWeights(solver.coefficients(), chosen.settings),
                solver.bias(),
                chosen.settings,
                matrix.products(),
                !converged,
                std::move(chosen.held_out)};
  ENSIG_RETURN_IF_ERROR(context.Check());
  return fit;
}

}  // namespace ensig
