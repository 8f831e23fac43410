#include "ensig/learning/sweep.h"

#include <algorithm>
#include <utility>

#include "ensig/numeric/cholesky.h"
#include "ensig/numeric/products.h"
#include "ensig/runtime/status.h"
#include "src/learning/nested_solver.h"

namespace ensig {
namespace {

// A column that keeps less than this share of its variance, given those before it, is dependent.
// Rounding features to floats leaves about 1e-13; k-mer counts of 100 kb records leave over 1e-9.
constexpr double kDependent = 1e-10;

// With XᵀSX + ridge = RᵀR, the columns of X R⁻¹ are orthonormal however collinear X is, and the
// first k of them span the first k of X. Single precision is enough from there on.
struct Whitening {
  std::vector<int64_t> kept;  // The independent design columns; the intercept is the first.
  Matrix<float> inverse;      // R⁻¹ over those columns.
};

Whitening Whiten(MatrixView<double> gram) {
  Factorize(gram, kDependent);
  Whitening whitening;
  for (int64_t j = 0; j < gram.rows; ++j) {
    if (gram[j][j] > 0) whitening.kept.push_back(j);
  }
  const int64_t rank = std::ssize(whitening.kept);
  const Matrix<double> factor(rank, rank);
  const Matrix<double> inverse(rank, rank);
  for (int64_t i = 0; i < rank; ++i) {
    for (int64_t j = i; j < rank; ++j) factor[i][j] = gram[whitening.kept[i]][whitening.kept[j]];
    inverse[i][i] = 1;
  }
  for (int64_t col = 0; col < rank; col += kBand) {
    const int64_t end = std::min(col + kBand, rank);
    Solve(factor.Block(0, 0, end, end), inverse.Block(0, col, end, end - col));
  }
  whitening.inverse = Matrix<float>(rank, rank);
  std::copy_n(inverse.data, rank * inverse.stride, whitening.inverse.data);
  return whitening;
}

// The solver's rows: each record's whitened features times its label, then, under a ridge, the rows
// of R⁻¹ that give the penalised weights. Overwrites `design`.
Matrix<float> SolverRows(MatrixView<float> design, const Whitening& whitening, double ridge) {
  constexpr int64_t kChunk = 128;
  const int64_t rank = whitening.inverse.rows;
  Matrix<float> rows(design.rows + (ridge > 0 ? rank - 1 : 0), rank, Uninitialized());
  for (int64_t first = 0; first < design.rows; first += kChunk) {
    const int64_t height = std::min(kChunk, design.rows - first);
    for (int64_t i = first; i < first + height; ++i) {
      float* row = design[i];
      const float label = row[design.cols - 1];
      for (int64_t j = 0; j < rank; ++j) row[j] = label * row[whitening.kept[j]];
    }
    for (int64_t col = 0; col < rank; col += kBand) {
      const int64_t end = std::min(col + kBand, rank);
      Multiply(design.Block(first, 0, height, end), whitening.inverse.Block(0, col, end, end - col),
               rows.Block(first, col, height, end - col));
    }
  }
  for (int64_t i = design.rows; i < rows.rows; ++i) {
    std::copy_n(whitening.inverse[i - design.rows + 1], rows.stride, rows[i]);
  }
  return rows;
}

}  // namespace

absl::StatusOr<Sweep> Sweep::Fit(FloatView features, const Sample& sample,
                                 std::span<const int32_t> columns, const Options& options,
                                 const Context& context) {
  const int64_t width = std::ssize(columns);
  Design design = Standardize(features, sample, columns);
  const Whitening whitening = Whiten(WeightedGram(design.matrix, sample, options.ridge, context)
                                         .Block(0, 0, width + 1, width + 1));
  ENSIG_RETURN_IF_ERROR(context.Check());
  const Matrix<float> rows = SolverRows(design.matrix, whitening, options.ridge);
  design.matrix = {};

  // Sizes that add only a dependent column share their predecessor's problem.
  std::vector<int64_t> dimensions;
  std::vector<int64_t> problem_of_size;
  for (int64_t size = options.first_size; size <= width; ++size) {
    const int64_t dimension =
        std::ranges::upper_bound(whitening.kept, size) - whitening.kept.begin();
    if (dimensions.empty() || dimensions.back() != dimension) dimensions.push_back(dimension);
    problem_of_size.push_back(std::ssize(dimensions) - 1);
  }
  const Objective objective{.records = sample.size(),
                            .positives = sample.positives,
                            .positive_weight = static_cast<float>(sample.positive_weight()),
                            .control_weight = static_cast<float>(sample.control_weight()),
                            .ridge = static_cast<float>(options.ridge)};
  const NestedSolution solution = SolveNested(rows, objective, dimensions, context);
  ENSIG_RETURN_IF_ERROR(context.Check());
  const Matrix<float> weights(whitening.inverse.rows, std::ssize(dimensions));
  Multiply(whitening.inverse, solution.coefficients, weights);

  Sweep sweep;
  sweep.scaling_ = std::move(design.scaling);
  sweep.first_size_ = options.first_size;
  sweep.weights_ = Matrix<float>(std::ssize(problem_of_size), width + 1);
  for (int64_t fit = 0; fit < sweep.weights_.rows; ++fit) {
    const int64_t problem = problem_of_size[fit];
    for (int64_t j = 0; j < dimensions[problem]; ++j) {
      sweep.weights_[fit][whitening.kept[j]] = weights[j][problem];
    }
    sweep.separated_ += solution.separated[problem] ? 1 : 0;
  }
  return sweep;
}

void Sweep::Score(FloatView features, std::span<const int32_t> rows, const Context& context,
                  absl::FunctionRef<void(int64_t, std::span<const float>)> visit) const {
  constexpr int64_t kChunk = 64;
  constexpr int64_t kScoreCells = int64_t{24} << 20;
  const int64_t count = std::ssize(rows);
  int64_t distinct = weights_.rows;
  while (Repeats(first_size_ + distinct - 1)) --distinct;
  const int64_t at_once = std::min(distinct, std::max<int64_t>(kLanes, kScoreCells / count));
  // Kept between calls: fresh pages would cost as much as the product that fills them.
  thread_local Matrix<float> cells;
  if (cells.cols < at_once * Padded(count)) {
    cells = Matrix<float>(1, at_once * Padded(count), Uninitialized());
  }
  const MatrixView<float> scores{cells.data, at_once, count, Padded(count)};
  const Matrix<float> chunk(weights_.cols, kChunk);
  std::fill_n(chunk[0], kChunk, 1.0F);
  for (int64_t low = 0; low < distinct; low += at_once) {
    const int64_t high = std::min(low + at_once, distinct);
    const auto columns = std::span(scaling_.columns).first(first_size_ + high - 1);
    for (int64_t first = 0; first < count; first += kChunk) {
      if (context.stopped()) return;
      const int64_t width = std::min(kChunk, count - first);
      GatherColumns(features, rows.subspan(first, width), columns,
                    chunk.Rows(1, std::ssize(columns)));
      for (int64_t j = 0; j < std::ssize(columns); ++j) {
        const float mean = scaling_.means[j];
        const float scale = scaling_.scales[j];
        for (float& cell : std::span(chunk[j + 1], Padded(width))) cell = (cell - mean) * scale;
      }
      for (int64_t fit = low; fit < high; fit += kLanes) {
        const int64_t height = std::min<int64_t>(kLanes, high - fit);
        const int64_t depth = first_size_ + fit + height;
        Multiply(weights_.Block(fit, 0, height, depth), chunk.Block(0, 0, depth, width),
                 scores.Block(fit - low, first, height, width));
      }
    }
    for (int64_t fit = low; fit < (high < distinct ? high : weights_.rows) && !context.stopped();
         ++fit) {
      visit(first_size_ + fit, scores.Row(std::min(fit, high - 1) - low));
    }
  }
}

bool Sweep::Repeats(int64_t size) const {
  const int64_t fit = size - first_size_;
  return fit > 0 && std::ranges::equal(weights_.Row(fit), weights_.Row(fit - 1));
}

LinearWeights Sweep::Weights(int64_t size) const {
  const float* standardized = weights_[size - first_size_];
  LinearWeights linear{.bias = standardized[0]};
  for (int64_t j = 0; j < size; ++j) {
    linear.weights.push_back(static_cast<double>(standardized[j + 1]) * scaling_.scales[j]);
    linear.bias -= linear.weights.back() * scaling_.means[j];
  }
  return linear;
}

}  // namespace ensig
