#pragma once

#include "ensig/numeric/matrix.h"

// The Cholesky factor R of a Gram matrix, with RᵀR = G. The leading blocks of R are the factors of
// the leading blocks of G, which is what lets nested models share their work.
namespace ensig {

// Replaces the upper triangle of `gram` with R. A column whose pivot is at most `tolerance` times
// its diagonal depends on those before it; its row of R is zero.
void Factorize(MatrixView<float> gram, float tolerance);
void Factorize(MatrixView<double> gram, double tolerance);

// x ← R⁻ᵀ x, with zeros for dependent columns.
void SolveTransposed(FloatView factor, MatrixView<float> x);

// x ← R⁻¹ x, with zeros for dependent columns.
void Solve(FloatView factor, MatrixView<float> x);
void Solve(DoubleView factor, MatrixView<double> x);

}  // namespace ensig
