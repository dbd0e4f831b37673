#pragma once

#include <cstddef>

#include "ops/kernels/matrix.h"

// GEMM with weights that were packed once, in the order in which they are read.
//
// A panel is 16 outputs, as a run of 64-byte lines. In fp32, line k has the panel's weights for
// input k. In int8, a group of 64 inputs is 17 lines: the start values of its 16-bit sums, and then
// four inputs of each output in a line.
namespace tolk::kernels {

constexpr int64_t kLineBytes = 64;
constexpr int64_t kPanelOutputs = 16;
constexpr int64_t kOutputUnit = 4 * kPanelOutputs;  // outputs are padded to a multiple of this
constexpr int64_t kGroupInputs = 64;
constexpr int64_t kGroupLines = 1 + (kGroupInputs / 4);

// Inputs are shifted by this, as the instruction wants them unsigned. With weights of at most
// kLargestWeight, a pair of products then fits in 16 bits.
constexpr int kInputShift = 128;
constexpr int kLargestWeight = 63;

struct Panels {
  const std::byte* lines;
  int64_t panel_bytes;
  const float* scales;  // of each output in int8, and null in fp32
  // In int8, 32 products are added in 16 bits before they are widened. This is the largest norm of
  // the weights in such a sum; inputs are scaled so that, by Cauchy-Schwarz, none can overflow.
  float largest_norm;
};

// y = x Wᵀ + bias. A row's result does not depend on the other rows, to the last bit.
struct PackedGemm {
  Matrix x;
  Panels weights;
  const float* bias;  // may be null
  Matrix y;
  bool relu;
};

// `outputs` begins at a multiple of kOutputUnit.
void multiply_packed(const PackedGemm& task, Range outputs);

// One output's weights, as floats.
void unpack_row(const Panels& weights, int64_t output, int64_t inputs, float* row);

}  // namespace tolk::kernels
