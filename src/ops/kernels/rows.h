#pragma once

#include "ops/kernels/matrix.h"

namespace tolk::kernels {

// sum += term
void add_to(const Matrix& sum, const Matrix& term);

// sums += each row of x
void sum_rows(const Matrix& x, float* sums);

// d_x = d_y where y > 0, and else 0; sums += each row of d_x. All three are of one type.
void relu_backward(const AnyMatrix& y, const AnyMatrix& d_y, const AnyMatrix& d_x, Range rows,
                   float* sums);

// See ops::rope.
struct RopeRows {
  Matrix x;
  Matrix y;
  Matrix rope_angles;
  int64_t heads;
  float direction;  // 1, or -1 for the inverse rotation
};

void rope(const RopeRows& pass, Range rows);

}  // namespace tolk::kernels
