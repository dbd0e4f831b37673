#pragma once

#include "ops/kernels/matrix.h"

namespace tolk::kernels {

// Whether an element is dropped is a hash of the seed and its index in the batch, so the mask is
// the same for any instruction set and number of threads.
struct DropoutMask {
  double rate;
  uint64_t seed;
  const int64_t* rows_in_batch = nullptr;  // null if these rows are all of it

  int64_t first_index(int64_t row, int64_t width) const {
    return width * (rows_in_batch != nullptr ? rows_in_batch[row] : row);
  }
};

struct AddNormForward {
  int64_t width;
  double epsilon;
  bool centres;  // LayerNorm does, and RMSNorm does not
  DropoutMask mask;
  const float* residual;  // [rows, width]
  const float* update;    // [rows, width]
  const float* gain;      // [width]
  const float* bias;      // [width], or null
  float* sum;             // [rows, width]
  float* normed;          // [rows, width]
  float* moments;         // [rows, 2]: the mean, and 1 over the deviation
};

struct AddNormBackward {
  int64_t width;
  bool centres;
  DropoutMask mask;
  const float* sum;
  const float* moments;
  const float* gain;
  const float* d_sum;  // may be null
  const float* d_normed;
  float* d_residual;
  float* d_update;  // not written when the rate is 0, as it equals d_residual
};

void dropout(const Matrix& x, const Matrix& y, const DropoutMask& mask, Range rows);
void add_norm(const AddNormForward& pass, Range rows);
// Adds these rows' share to d_gain and d_bias.
void add_norm_backward(const AddNormBackward& pass, Range rows, float* d_gain, float* d_bias);

}  // namespace tolk::kernels
