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

// The weights that one head keeps for the backward pass. Those over a long sequence are computed
// again there, so that memory grows only with the length.
constexpr int64_t saved_weights(int64_t queries, int64_t keys) {
  constexpr int64_t kMostKeys = 128;
  return keys <= kMostKeys ? queries * padded_length(keys) : 0;
}

// One sentence. Writes the output, and up to heads * saved_weights() weights.
void attention(const AttentionRows& rows, int64_t heads, bool causal, float* weights);

// Reads gradients.output, and writes the other three gradients.
void attention_backward(const AttentionRows& rows, const AttentionRows& gradients, int64_t heads,
                        bool causal, float* weights);

// Query row i sees the key and value rows slots[offsets[i]] up to slots[offsets[i + 1]].
struct Slots {
  const int64_t* slots;
  const int64_t* offsets;
};

void cached_attention(const AttentionRows& rows, int64_t heads, const Slots& visible,
                      Range queries);

}  // namespace tolk::kernels
