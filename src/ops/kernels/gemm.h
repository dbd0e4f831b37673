#pragma once

#include <utility>

#include "ops/kernels/matrix.h"

namespace tolk::kernels {

struct Operand {
  AnyMatrix stored;
  bool transposed = false;

  int64_t rows() const { return transposed ? shape_of(stored).second : shape_of(stored).first; }
  Operand part(Range of_rows, Range of_columns) const {
    if (transposed) std::swap(of_rows, of_columns);
    const auto slice = [&](const auto& all) -> AnyMatrix {
      return all.slice_rows(of_rows).slice_columns(of_columns);
    };
    return {std::visit(slice, stored), transposed};
  }
};

// A bf16 tile for AMX: c = a b, where b has the elements of two rows side by side,
// [depth / 2, columns, 2]. The depth is a multiple of 32, and all else is the same in every call.
struct AmxTile {
  Bf16Matrix a;
  const Bf16* b;
  Matrix c;
};

// c = a b, plus c if it accumulates, plus `bias` on each row if there is one. If `a` is
// bf16, then `b` is rounded to that too. Sums are always fp32.
struct Gemm {
  Operand a;
  Operand b;
  Matrix c;
  const float* bias = nullptr;
  bool accumulate = false;
  bool relu = false;
  Bf16Matrix rounded{};  // if given, the result goes here, and c is only room for partial sums
  void (*multiply_amx_tile)(const AmxTile&) = nullptr;  // takes the place of the bf16 tiles here
};

// On the narrow matrices of small models this is faster than LibTorch's GEMM, and it saves the
// passes for the bias and ReLU.
void gemm(const Gemm& task);

// Whether its own bf16 tiles have an instruction for their products.
bool has_bf16_instruction();

}  // namespace tolk::kernels
