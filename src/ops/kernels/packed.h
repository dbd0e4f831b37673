#pragma once

#include <cstddef>
#include <span>

#include "ops/kernels/matrix.h"

// GEMM with weights that were packed once, in the order in which they are read.
//
// A panel is 16 outputs, as a run of 64-byte lines with 4 bytes for each output. In fp32, line k
// has the weights for input k. In int8, a group of 64 inputs is 17 lines: the start values of its
// 16-bit sums, for a CPU without dot products, and then four inputs in each line.
namespace tolk::kernels {

constexpr int64_t kLineBytes = 64;
constexpr int64_t kPanelOutputs = 16;
constexpr int64_t kOutputUnit = 4 * kPanelOutputs;  // outputs are padded to a multiple of this
constexpr int64_t kGroupInputs = 64;
constexpr int64_t kGroupLines = 1 + (kGroupInputs / 4);

struct Panels {
  std::byte* lines;
  int64_t panel_bytes;
  // The rest is for int8.
  float* scales = nullptr;  // of each output
  int32_t* sums = nullptr;  // of each output's weights
  // Without dot products, inputs are shifted by this to be unsigned. It is so small that a pair of
  // products fits in 16 bits: 128 for 7-bit weights, and 64 for 8-bit ones.
  int input_shift = 0;
  // And 32 products are added in 16 bits before they are widened. This is the largest norm of the
  // weights in such a sum; inputs are scaled so that, by Cauchy-Schwarz, none can overflow.
  float largest_norm = 1;

  // Where the weights of this output start.
  std::byte* first_of(int64_t output) const {
    return lines + (output / kPanelOutputs * panel_bytes) + (output % kPanelOutputs * 4);
  }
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

// Whether int8 is multiplied by VNNI or Arm's SDOT, which take 8-bit weights at no cost.
bool has_dot_products();

// These fill the panels of `outputs`, of which those beyond the matrix's rows get zeros. The second
// returns their largest_norm.
void pack_floats(const Matrix& weights, const Panels& panels, Range outputs);
float pack_bytes(const MatrixView<int8_t>& weights, const Panels& panels, Range outputs);

// Output i of `to` becomes outputs[i] of `from`.
void copy_outputs(const Panels& from, std::span<const int64_t> outputs, const Panels& to);

// One output's weights, as floats.
void unpack_row(const Panels& weights, int64_t output, int64_t inputs, float* row);

}  // namespace tolk::kernels
