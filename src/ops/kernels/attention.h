#pragma once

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

// Query row i sees the key and value rows slots[offsets[i]] up to slots[offsets[i + 1]].
struct Slots {
  const int64_t* slots;
  const int64_t* offsets;
};

void cached_attention(const AttentionRows& rows, int64_t heads, const Slots& visible,
                      Range queries);

}  // namespace tolk::kernels
