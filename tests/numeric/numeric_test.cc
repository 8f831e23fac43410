#include "ensig/numeric/cholesky.h"
#include "ensig/numeric/ordering.h"
#include "ensig/numeric/products.h"
#include "tests/support.h"

namespace ensig {
namespace {

Matrix<float> RandomMatrix(int64_t rows, int64_t cols, Random& random) {
  Matrix<float> matrix(rows, cols);
  for (int64_t i = 0; i < rows; ++i) {
    for (float& cell : matrix.Row(i)) cell = static_cast<float>(random.Uniform() - 0.5);
  }
  return matrix;
}

TEST(Products, EqualThePlainSums) {
  OnEveryTarget([] {
    CheckProperty([] {
      Random random = AnyRandom();
      const int64_t rows = 1 + random.Below(40);
      const int64_t depth = random.Below(150);
      const int64_t cols = 1 + random.Below(50);
      const Matrix<float> a = RandomMatrix(rows, depth, random);
      const Matrix<float> b = RandomMatrix(depth, cols, random);
      const Matrix<float> turned(depth, rows);
      for (int64_t cell = 0; cell < rows * depth; ++cell) {
        turned[cell % depth][cell / depth] = a[cell / depth][cell % depth];
      }
      const Matrix<float> c = RandomMatrix(rows, cols, random);
      Multiply(a, b, c);
      MultiplyTransposed(turned, b, c, Update::kAdd);
      for (int64_t cell = 0; cell < rows * cols; ++cell) {
        double sum = 0;
        for (int64_t k = 0; k < depth; ++k) sum += a[cell / cols][k] * b[k][cell % cols];
        RC_ASSERT(std::abs(c[cell / cols][cell % cols] - 2 * sum) < 1e-4);
      }
    });
  });
}

TEST(Cholesky, SolvesTheNormalEquations) {
  CheckProperty([] {
    Random random = AnyRandom();
    const int64_t size = 1 + random.Below(70);
    const Matrix<float> x = RandomMatrix(3 * size + 10, size, random);
    const Matrix<float> gram(size, size);
    MultiplyTransposed(x, x, gram);
    const Matrix<float> wanted = RandomMatrix(size, 3, random);
    const Matrix<float> found(size, 3);
    Multiply(gram, wanted, found);
    Factorize(gram, 0.0F);
    SolveTransposed(gram, found);
    Solve(gram, found);
    for (int64_t i = 0; i < size; ++i) RC_ASSERT(std::abs(found[i][2] - wanted[i][2]) < 1e-4);
  });
}

TEST(Areas, EqualTheirDefinitionsWithAndWithoutTies) {
  OnEveryTarget([] {
    CheckProperty([] {
      Random random = AnyRandom();
      const int64_t positives = 1 + random.Below(90);
      const int64_t levels = int64_t{2} << random.Below(14);
      std::vector<float> scores(positives + 1 + random.Below(90));
      for (float& score : scores) score = static_cast<float>(2 * random.Below(levels) - levels) / 8;
      double wins = 0;
      double precisions = 0;
      for (const float own : std::span(scores).first(positives)) {
        for (const float other : std::span(scores).subspan(positives)) {
          wins += own == other ? 0.5 : own > other;
        }
        const auto reached = [&](float other) { return other >= own; };
        precisions += 1.0 * std::count_if(scores.begin(), scores.begin() + positives, reached) /
                      std::ranges::count_if(scores, reached);
      }
      const Areas areas = AreasUnderCurves(scores, positives);
      RC_ASSERT(std::abs(areas.roc - wins / positives / (scores.size() - positives)) < 1e-9);
      RC_ASSERT(std::abs(areas.precision_recall - precisions / positives) < 1e-6);
    });
  });
}

TEST(Sort, OrdersFloatsThatDifferInTheirLastBits) {
  CheckProperty([] {
    Random random = AnyRandom();
    const float common = random.Below(2) == 0 ? 0.01F : -0.4F;
    std::vector<float> values(2000, common);
    for (int other = 0; other < 30; ++other) {
      values[random.Below(2000)] = std::bit_cast<float>(std::bit_cast<int32_t>(common) -
                                                        static_cast<int32_t>(random.Below(4)));
    }
    values[0] = random.Below(2) == 0 ? -1 : common;
    std::vector<float> expected = values;
    std::ranges::sort(expected);
    Sort(values);
    RC_ASSERT(values == expected);
  });
}

}  // namespace
}  // namespace ensig
