#include "src/learning/gapped_fit.h"

#include <array>
#include <map>
#include <utility>

#include "ensig/features/gapped_kernel.h"
#include "ensig/numeric/ordering.h"
#include "ensig/runtime/status.h"
#include "ensig/sampling/partition.h"
#include "ensig/sequence/bases.h"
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

  SvmSolver SolverFor(double smoothing) const {
    return {lesson_.sample.size(), lesson_.sample.positives,
            [this, smoothing](const Eigen::VectorXd& coefficients) {
              Spread(coefficients, smoothing);
              return Collect();
            }};
  }

  LmerTable TakeWeights(const Eigen::VectorXd& coefficients, double smoothing) {
    Spread(coefficients, smoothing);
    return std::move(table_);
  }

 private:
  const std::string& Bases(int64_t at) const {
    return lesson_.data.records[lesson_.sample.rows[at]].bases;
  }
  double Scale(int64_t at) const {
    return lesson_.data.features[lesson_.sample.rows[at]][lesson_.data.columns[0]];
  }

  void Spread(const Eigen::VectorXd& coefficients, double smoothing) const {
    table_.Clear();
    std::vector<uint32_t> codes;
    for (int64_t at = 0; at < coefficients.size() && !context_.stopped(); ++at) {
      if (coefficients[at] == 0) continue;
      table_.Codes(Bases(at), codes);
      table_.Scatter(codes, static_cast<float>(coefficients[at] * Scale(at)));
    }
    table_.AddOtherStrand();
    table_.Convolve(kernel_.Spectrum(smoothing), context_);
  }

  Eigen::VectorXd Collect() const {
    Eigen::VectorXd sums = Eigen::VectorXd::Zero(lesson_.sample.size());
    context_.ForRanges(sums.size(), 512, [&](int64_t begin, int64_t end) {
      std::vector<uint32_t> codes;
      for (int64_t at = begin; at < end; ++at) {
        table_.Codes(Bases(at), codes);
        sums[at] = table_.Sum(codes) * Scale(at);
      }
    });
    return sums;
  }

  const Lesson& lesson_;
  const Context& context_;
  GappedKernel kernel_;
  LmerTable table_;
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
  double smoothing = 1;
  double cost = 1;
  std::vector<float> held_out;
  double auroc = 0;
};

// Cross-validates one smoothing at each of the ascending costs.
std::vector<Candidate> Validate(const Lesson& lesson, const KernelMatrix& matrix,
                                std::span<const uint8_t> folds, int fold_count, double smoothing,
                                std::vector<double> costs, const Context& context) {
  // Enough to rank the held-out records.
  const double kTolerance = getenv("CVTOL") ? atof(getenv("CVTOL")) : 0.1;
  std::vector<Candidate> candidates;
  for (const double cost : costs)
    candidates.push_back({smoothing, cost, std::vector<float>(folds.size())});
  SvmSolver solver = matrix.SolverFor(smoothing);
  for (Candidate& candidate : candidates) {
    for (int fold = 0; fold < fold_count; ++fold) {
      Eigen::VectorXd allowed = Costs(lesson, candidate.cost);
      for (int64_t at = 0; at < allowed.size(); ++at) allowed[at] *= folds[at] == fold ? 0 : 1;
      solver.Solve(allowed, kTolerance, context);
      const Eigen::VectorXd scores = solver.Scores();
      for (int64_t at = 0; at < scores.size(); ++at) {
        if (folds[at] == fold) candidate.held_out[at] = static_cast<float>(scores[at]);
      }
    }
    candidate.auroc = AreasUnderCurves(candidate.held_out, lesson.sample.positives).roc;
    if (getenv("GRID")) fprintf(stderr, "%.4f ", candidate.auroc);
  }
  if (getenv("GRID")) fprintf(stderr, "s=%g\n", smoothing);
  return candidates;
}

Candidate Tune(const Lesson& lesson, const KernelMatrix& matrix, const Context& context) {
  const v1::GappedOptions& options = lesson.spec.gapped();
  Candidate best{options.has_smoothing() ? options.smoothing() : 1,
                 options.has_cost() ? options.cost() : 1};
  if (options.has_smoothing() && options.has_cost() &&
      lesson.spec.protocol() == v1::PROTOCOL_PUBLISHED)
    return best;
  constexpr std::array kShares = {1.0, 1.0, 1.0, 1.0};
  const auto folds = Partition(lesson.sample, kShares, /*down_sample=*/false, lesson.random);
  if (!folds) return best;
  for (const double smoothing : options.has_smoothing()
                                    ? std::vector{best.smoothing}
                                    : std::vector{1.0, 0.7, 0.5, 0.35, 0.25, 0.15}) {
    for (Candidate& candidate : Validate(
             lesson, matrix, *folds, kShares.size(), smoothing,
             options.has_cost() ? std::vector{best.cost} : std::vector{0.05, 0.15, 0.4, 1.0, 3.0},
             context)) {
      if (candidate.auroc > best.auroc) best = std::move(candidate);
    }
  }
  return best;
}

}  // namespace

absl::StatusOr<GappedFit> FitGapped(const Lesson& lesson, const Context& context) {
  // LS-GKM's own default.
  constexpr double kTolerance = 0.001;
  KernelMatrix matrix(lesson, context);
  Candidate chosen = Tune(lesson, matrix, context);
  SvmSolver solver = matrix.SolverFor(chosen.smoothing);
  solver.Solve(Costs(lesson, chosen.cost), kTolerance, context);
  GappedFit fit{matrix.TakeWeights(solver.coefficients(), chosen.smoothing), solver.bias(),
                chosen.cost, chosen.smoothing, std::move(chosen.held_out)};
  ENSIG_RETURN_IF_ERROR(context.Check());
  return fit;
}

}  // namespace ensig
