#include "src/learning/nested_solver.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "ensig/numeric/cholesky.h"
#include "ensig/numeric/products.h"
#include "src/learning/shared_hessian.h"

// Problems are solved kLanes at a time, one in each vector lane, starting from the solution of the
// largest problem before them. The method is L-BFGS with a line search. All lanes start their
// recursion from one SharedHessian, so easy data pays for few Hessians and nearly separable data
// gets Newton's method.
namespace ensig {
namespace {

constexpr double kSeparatedLoss = 0.001;
// A fit ends when no log-odds is expected to move further than this, a quarter of it in
// probability, or when the loss has next to nothing left to lose. The second happens when a rare
// motif occurs in one class only: its weight has no limit, and soon follows only rounding error, so
// the bound loosens once a fit has had the time that a regular one needs.
constexpr float kSettledChange = 0.004F;
constexpr float kSettledDecrement = 1e-6F;
constexpr int kRegularIterations = 10;
constexpr float kLoosening = 1.3F;
constexpr int kMaxIterations = 400;
constexpr int kMemory = 10;
constexpr int64_t kChunk = 32;

// One past step, and how the gradient turned over it.
struct Pair {
  Matrix<float> step;
  Matrix<float> turn;
  PerLane<float> inverse_bend{};  // 1 / (step · turn), or 0 where that is only rounding error.
  PerLane<float> share{};
};

PerLane<float> Filled(float value) {
  PerLane<float> lanes{};
  lanes.fill(value);
  return lanes;
}

void SpreadLastLane(MatrixView<float> state) {
  for (int64_t i = 0; i < state.rows; ++i) std::fill_n(state[i], kLanes, state[i][kLanes - 1]);
}

class Solver {
 public:
  Solver(FloatView rows, const Objective& objective)
      : all_rows_(rows),
        objective_(objective),
        line_(rows.rows),
        coefficients_(rows.cols, kLanes),
        direction_(rows.cols, kLanes),
        gradient_(rows.cols, kLanes),
        polish_(rows.cols, kLanes),
        hessian_(rows, objective),
        curvatures_(objective.records) {
    for (Pair& pair : history_) {
      pair.step = Matrix<float>(rows.cols, kLanes);
      pair.turn = Matrix<float>(rows.cols, kLanes);
    }
  }

  void SolveBlock(const PerLane<int64_t>& dimensions, const Context& context) {
    Start(dimensions);
    for (int iteration = 0; iteration < kMaxIterations && AnyActive() && !context.stopped();
         ++iteration) {
      // Even a fresh Hessian needs three passes.
      hessian_.Update(width(), iteration > 0 ? Curvatures() : std::span<const float>(),
                      iteration >= 3, context);
      ChooseDirection(iteration);
      RetireSettled(iteration);
      if (AnyActive()) TakeStep(history_[iteration % kMemory]);
    }
  }

  float coefficient(int64_t row, int lane) const {
    return coefficients_[row][lane] + polish_[row][lane];
  }
  bool separated(int lane) const {
    return objective_.ridge == 0 &&
           point_.loss[lane] < kSeparatedLoss * static_cast<double>(objective_.records);
  }

 private:
  int64_t width() const { return dimensions_.back(); }
  int64_t height() const { return objective_.records + (objective_.ridge > 0 ? width() - 1 : 0); }
  FloatView rows() const { return all_rows_.Block(0, 0, height(), width()); }
  MatrixView<float> ByRow(const Matrix<float>& matrix) const { return matrix.Rows(0, height()); }
  MatrixView<float> ByColumn(const Matrix<float>& matrix) const { return matrix.Rows(0, width()); }
  bool AnyActive() const { return std::ranges::find(active_, true) != active_.end(); }

  // Copies the last lane into all, and adds the gradient of the new columns.
  void Start(const PerLane<int64_t>& dimensions) {
    const int64_t known = width();
    // Once a problem is separated, its solution serves every larger one.
    active_.fill(known == 0 || !separated(kLanes - 1));
    dimensions_ = dimensions;
    std::fill_n(polish_.data, width() * kLanes, 0.0F);
    point_.loss.fill(point_.loss.back());
    SpreadLastLane(ByColumn(coefficients_));
    if (!AnyActive()) return;
    if (known == 0 || objective_.ridge > 0) {
      // New penalty rows have no derivatives yet.
      SpreadLastLane(ByRow(line_.values));
      Pass({}, /*new_direction=*/false, /*new_gradient=*/true);
      return;
    }
    for (const auto& state : {ByRow(line_.values), ByRow(line_.first), ByColumn(gradient_)}) {
      SpreadLastLane(state);
    }
    MultiplyTransposed(rows().Cols(known, width() - known), ByRow(line_.first),
                       gradient_.Rows(known, width() - known));
  }

  // Moves each lane by `step` times its direction. A chunk of rows stays in cache from the product
  // with the direction to the product that gives the gradient.
  void Pass(const PerLane<float>& step, bool new_direction, bool new_gradient) {
    point_ = {};
    for (int64_t top = 0; top < height(); top += kChunk) {
      const int64_t count = std::min(kChunk, height() - top);
      const FloatView chunk = rows().Rows(top, count);
      if (new_direction) Multiply(chunk, ByColumn(direction_), line_.change.Rows(top, count));
      MoveAlong(objective_, top, top + count, step, line_, point_);
      if (new_gradient) {
        MultiplyTransposed(chunk, line_.first.Rows(top, count), ByColumn(gradient_),
                           top == 0 ? Update::kAssign : Update::kAdd);
      }
    }
    RetireSeparated();
  }

  void RetireSeparated() {
    for (int lane = 0; lane < kLanes; ++lane) active_[lane] = active_[lane] && !separated(lane);
  }

  // The mean curvature of the unfinished lanes bounds each one's own, up to their number.
  std::span<const float> Curvatures() {
    PerLane<float> shares{};
    const float share = 1 / static_cast<float>(std::ranges::count(active_, true));
    for (int lane = 0; lane < kLanes; ++lane) shares[lane] = active_[lane] ? share : 0;
    for (int64_t i = 0; i < objective_.records; ++i) {
      float sum = 0;
#pragma omp simd reduction(+ : sum)
      for (int lane = 0; lane < kLanes; ++lane) sum += shares[lane] * line_.second[i][lane];
      curvatures_[i] = sum;
    }
    return curvatures_;
  }

  // The two-loop recursion of L-BFGS, about the shared Hessian.
  void ChooseDirection(int iteration) {
    const MatrixView<float> direction = ByColumn(direction_);
    PerLane<float> downhill{};
    for (int lane = 0; lane < kLanes; ++lane) downhill[lane] = active_[lane] ? -1 : 0;
    AddScaled(downhill, gradient_, Update::kAssign, direction);
    const int oldest = std::max(0, iteration - kMemory);
    for (int past = iteration - 1; past >= oldest; --past) {
      Pair& pair = history_[past % kMemory];
      pair.share = Dots(direction, pair.step);
      for (int lane = 0; lane < kLanes; ++lane) pair.share[lane] *= pair.inverse_bend[lane];
      AddScaled(pair.share, pair.turn, Update::kSubtract, direction);
    }
    SolveTransposed(hessian_.factor(), direction);
    for (int lane = 0; lane < kLanes; ++lane) {
      for (int64_t j = dimensions_[lane]; j < width(); ++j) direction[j][lane] = 0;
    }
    Solve(hessian_.factor(), direction);
    for (int past = oldest; past < iteration; ++past) {
      const Pair& pair = history_[past % kMemory];
      PerLane<float> excess = Dots(direction, pair.turn);
      for (int lane = 0; lane < kLanes; ++lane) {
        excess[lane] = excess[lane] * pair.inverse_bend[lane] - pair.share[lane];
      }
      AddScaled(excess, pair.step, Update::kSubtract, direction);
    }
  }

  void RetireSettled(int iteration) {
    const PerLane<float> slope = Dots(ByColumn(gradient_), direction_);
    const double negligible =
        kSettledDecrement * std::pow(kLoosening, std::max(0, iteration - kRegularIterations));
    PerLane<float> last_step{};
    for (int lane = 0; lane < kLanes; ++lane) {
      // The next step shrinks from the last as the square root of the decrement does.
      const bool close =
          iteration > 0 &&
          expected_change_[lane] * std::sqrt(-slope[lane] / decrement_[lane]) < kSettledChange;
      decrement_[lane] = -slope[lane];
      last_step[lane] = active_[lane] && close ? 1 : 0;
      if (close || decrement_[lane] < negligible) active_[lane] = false;
    }
    AddScaled(last_step, direction_, Update::kAdd, ByColumn(polish_));
  }

  // Tries a whole step, and then Newton's method on its length, inside a bracket, until the slope
  // has flattened enough. Records the step in `pair`.
  void TakeStep(Pair& pair) {
    constexpr int kMaxTries = 8;
    constexpr double kFlatEnough = 0.6;
    constexpr double kMaxGrowth = 4;
    AddScaled(Filled(-1), gradient_, Update::kAssign, ByColumn(pair.turn));
    PerLane<bool> searching = active_;
    PerLane<float> length{};
    PerLane<float> low{};
    PerLane<float> high = Filled(std::numeric_limits<float>::infinity());
    std::ranges::copy(active_, length.begin());
    Pass(length, /*new_direction=*/true, /*new_gradient=*/true);
    int tries = 0;
    for (; tries < kMaxTries; ++tries) {
      PerLane<float> step{};
      for (int lane = 0; lane < kLanes; ++lane) {
        const double flatness = point_.slope[lane] / decrement_[lane];
        searching[lane] = searching[lane] && active_[lane] && std::abs(flatness) > kFlatEnough;
        if (!searching[lane]) continue;
        (flatness < 0 ? low : high)[lane] = length[lane];
        double next = length[lane] - point_.slope[lane] / point_.curvature[lane];
        if (std::isinf(high[lane])) {
          next = std::min(kMaxGrowth * length[lane], next);
        } else if (std::isnan(next) || next <= low[lane] || next >= high[lane] || flatness > 8) {
          next = low[lane] + (high[lane] - low[lane]) / (low[lane] > 0 ? 2 : kMaxGrowth);
        }
        step[lane] = static_cast<float>(next) - length[lane];
        length[lane] += step[lane];
      }
      if (std::ranges::count(searching, true) == 0) break;
      Pass(step, /*new_direction=*/false, /*new_gradient=*/false);
    }
    if (tries > 0) MultiplyTransposed(rows(), ByRow(line_.first), ByColumn(gradient_));

    AddScaled(length, direction_, Update::kAdd, ByColumn(coefficients_));
    AddScaled(length, direction_, Update::kAssign, ByColumn(pair.step));
    AddScaled(Filled(1), gradient_, Update::kAdd, ByColumn(pair.turn));
    const PerLane<float> bend = Dots(ByColumn(pair.step), pair.turn);
    for (int lane = 0; lane < kLanes; ++lane) {
      pair.inverse_bend[lane] = bend[lane] > kSettledDecrement / 100 ? 1 / bend[lane] : 0;
      expected_change_[lane] = length[lane] * point_.largest[lane];
    }
  }

  FloatView all_rows_;
  Objective objective_;
  PerLane<int64_t> dimensions_{};
  PerLane<bool> active_{};
  PerLane<float> decrement_{};  // gradientᵀ H⁻¹ gradient
  PerLane<float> expected_change_{};
  LinePoint point_;

  Line line_;

  // A row for each coefficient.
  Matrix<float> coefficients_;
  Matrix<float> direction_;
  Matrix<float> gradient_;
  // A last, short step that `line_` does not follow, since that would cost a pass.
  Matrix<float> polish_;
  std::array<Pair, kMemory> history_;

  SharedHessian hessian_;
  std::vector<float> curvatures_;
};

}  // namespace

NestedSolution SolveNested(FloatView rows, const Objective& objective,
                           std::span<const int64_t> dimensions, const Context& context) {
  const int64_t problems = std::ssize(dimensions);
  NestedSolution solution{.coefficients = Matrix<float>(rows.cols, problems)};
  Solver solver(rows, objective);
  for (int64_t first = 0; first < problems && !context.stopped();) {
    // A block ends at a multiple of kLanes columns, where the products waste nothing.
    const int64_t end =
        std::ranges::upper_bound(dimensions, Padded(dimensions[first])) - dimensions.begin();
    PerLane<int64_t> block{};
    for (int lane = 0; lane < kLanes; ++lane) {
      block[lane] = dimensions[std::min(first + lane, end - 1)];
    }
    solver.SolveBlock(block, context);
    for (int lane = 0; first < end; ++first, ++lane) {
      for (int64_t j = 0; j < block[lane]; ++j) {
        solution.coefficients[j][first] = solver.coefficient(j, lane);
      }
      solution.separated.push_back(solver.separated(lane));
    }
  }
  return solution;
}

}  // namespace ensig
