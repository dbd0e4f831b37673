#pragma once

#include "ops/kernels/matrix.h"

namespace tolk::kernels {

struct Operand {
  Matrix stored;
  bool transposed = false;

  int64_t rows() const { return transposed ? stored.columns : stored.rows; }
  int64_t columns() const { return transposed ? stored.rows : stored.columns; }
  Operand part(Range of_rows, Range of_columns) const {
    return {transposed ? stored.slice_rows(of_columns).slice_columns(of_rows)
                       : stored.slice_rows(of_rows).slice_columns(of_columns),
            transposed};
  }
};

// c = a b, plus c if it accumulates, or else plus `bias` on each row if there is one.
struct Gemm {
  Operand a;
  Operand b;
  Matrix c;
  const float* bias = nullptr;
  bool accumulate = false;
  bool relu = false;
};

// On the narrow matrices of small models this is faster than LibTorch's GEMM, and it saves the
// passes for the bias and ReLU.
void gemm(const Gemm& task);

}  // namespace tolk::kernels
