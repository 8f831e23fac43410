#pragma once

#include <array>
#include <cstdint>

#include "ensig/numeric/matrix.h"
#include "ensig/numeric/products.h"

// The penalised logistic loss of kLanes problems at once. Each matrix here has a column a problem.
// Its rows are the positives' margins, the controls' margins, and then the penalised weights.
namespace ensig {

template <typename T>
using PerLane = std::array<T, kLanes>;

// Σ class weight · log(1 + exp(−margin)) + ridge · ½ Σ weight²
struct Objective {
  int64_t records = 0;
  int64_t positives = 0;
  float positive_weight = 1;
  float control_weight = 1;
  float ridge = 0;
};

// For each row: its value, its change in a unit step, and the objective's derivatives by it.
struct Line {
  explicit Line(int64_t rows)
      : values(rows, kLanes), change(rows, kLanes), first(rows, kLanes), second(rows, kLanes) {}

  Matrix<float> values;
  Matrix<float> change;
  Matrix<float> first;
  Matrix<float> second;
};

// The objective at a point of a line.
struct LinePoint {
  PerLane<double> loss{};  // Without the penalty.
  PerLane<double> slope{};
  PerLane<double> curvature{};
  PerLane<float> largest{};  // The largest change of any row in a unit step.
};

// Moves rows [top, bottom) by `step`, and adds their share to `point`. At most 100 rows: the
// product of as many factors in [1, 2] fits a float, so one logarithm serves them all.
void MoveAlong(const Objective& objective, int64_t top, int64_t bottom, const PerLane<float>& step,
               const Line& line, LinePoint& point);

// Each column's dot product.
PerLane<float> Dots(FloatView a, FloatView b);

// out = in, with each column times its factor.
void AddScaled(const PerLane<float>& factors, FloatView in, Update update, MatrixView<float> out);

// out[i] = weights[i] · rows[i]
void ScaleRows(FloatView rows, const float* weights, MatrixView<float> out);

}  // namespace ensig
