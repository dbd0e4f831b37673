#pragma once

#include "ops/kernels/matrix.h"

namespace tolk::kernels {

// sum += term
void add_to(const Matrix& sum, const Matrix& term);

// From fp32 to bf16, or back.
void convert(const AnyMatrix& from, const AnyMatrix& to, Range rows);

// sums += each row of x
void sum_rows(const Matrix& x, float* sums);
// The same, and x is rounded into `rounded` on the way.
void sum_and_round_rows(const Matrix& x, const Bf16Matrix& rounded, float* sums);

// d_x = d_y where y > 0, and else 0; sums += each row of d_x. All three are of one type.
void relu_backward(const AnyMatrix& y, const AnyMatrix& d_y, const AnyMatrix& d_x, Range rows,
                   float* sums);

// See ops::Backend::rope.
struct RopeRows {
  Matrix x;
  Matrix y;
  Matrix rope_angles;
  int64_t heads;
  float direction;  // 1, or -1 for the inverse rotation
};

void rope(const RopeRows& pass, Range rows);

}  // namespace tolk::kernels
