#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ensig/numeric/matrix.h"
#include "ensig/runtime/context.h"
#include "ensig/sampling/sample.h"

// The parts of a feature matrix (a row a record) that rankers and learners work on.
namespace ensig {

// out[j][i] = features[rows[i]][columns[j]]
void GatherColumns(FloatView features, std::span<const int32_t> rows,
                   std::span<const int32_t> columns, MatrixView<float> out);

// Standardises chosen columns: (x − mean) · scale.
struct Scaling {
  std::vector<int32_t> columns;
  std::vector<float> means;
  std::vector<float> scales;  // The inverse standard deviation, or 0 for a constant column.
};

// A sample's standardised features as the design matrix of a linear model.
struct Design {
  Scaling scaling;
  // A row a member: 1 for the intercept, the features, then the label as ±1.
  Matrix<float> matrix;
};

Design Standardize(FloatView features, const Sample& sample, std::span<const int32_t> columns);

// The upper triangle of XᵀSX for a design matrix X, with S the balanced class weights, plus
// `ridge` on the diagonal of the features.
Matrix<double> WeightedGram(FloatView design, const Sample& sample, double ridge,
                            const Context& context);

}  // namespace ensig
