#pragma once

#include <span>

#include "ops/kernels/matrix.h"

namespace tolk::kernels {

// The heads lie side by side in the columns.
struct AttentionRows {
  Matrix queries;
  Matrix keys;
  Matrix values;
  Matrix output;
};

// Rows of attention weights are padded to whole vectors of any instruction set.
constexpr int64_t padded_length(int64_t keys) { return (keys + 15) / 16 * 16; }

// One sentence. Writes the output, and up to heads * queries * padded_length(keys) weights.
void attention(const AttentionRows& rows, int64_t heads, bool causal, float* weights);

// Reads gradients.output, and writes the other three gradients.
void attention_backward(const AttentionRows& rows, const AttentionRows& gradients, int64_t heads,
                        float* weights);

// One query row, over the key and value rows that `slots` names.
void cached_attention(const AttentionRows& rows, int64_t heads, int64_t row,
                      std::span<const int64_t> slots);

}  // namespace tolk::kernels
