#pragma once

#include <algorithm>

#include "ops/kernels/matrix.h"

namespace tolk::kernels {

// The heads lie side by side in the columns.
struct AttentionRows {
  Matrix queries;
  Matrix keys;
  Matrix values;
  Matrix output;
  Matrix distance_bias{};  // as in ops::AttentionInputs, or with no columns
};

// Which scores are computed.
struct AttentionMask {
  bool causal = false;
  // The first `local_heads` heads see only the keys that are at most `window` positions away.
  int64_t local_heads = 0;
  int64_t window = 0;
  Matrix routing{};  // as in ops::AttentionInputs, or with no columns

  Range visible_keys(int64_t head, int64_t position, int64_t keys) const {
    const int64_t end = causal ? std::min(position + 1, keys) : keys;
    if (head >= local_heads) return {0, end};
    return {std::max<int64_t>(position - window, 0), std::min(position + window + 1, end)};
  }
};

inline bool is_routed_to(const Matrix& routing, int64_t query, int64_t head) {
  return routing.columns == 0 || routing.row(query)[head] != 0;
}

// Calls visit(key, its bias) for the first `keys` keys of the query at `position`.
void for_biases(const Matrix& distance_bias, int64_t head, int64_t position, int64_t keys,
                const auto& visit) {
  if (distance_bias.columns == 0) return;
  const int64_t reach = distance_bias.columns / 2;
  float* const at_query = distance_bias.row(head) + reach;
  for (int64_t key = 0; key < keys; ++key)
    visit(key, at_query[std::clamp(key - position, -reach, reach)]);
}

// To scores that are yet to be multiplied by `scale`.
inline void add_biases(const Matrix& distance_bias, int64_t head, int64_t position, int64_t keys,
                       float scale, float* scores) {
  const float factor = 1 / scale;
  for_biases(distance_bias, head, position, keys,
             [&](int64_t key, float bias) { scores[key] += factor * bias; });
}

// Rows of attention weights are padded to whole vectors of any instruction set.
constexpr int64_t padded_length(int64_t keys) { return (keys + 15) / 16 * 16; }

// The weights that one head keeps for the backward pass. Those over a long sequence are computed
// again there, so that memory grows only with the length.
constexpr int64_t saved_weights(int64_t queries, int64_t keys) {
  constexpr int64_t kMostKeys = 128;
  return keys <= kMostKeys ? queries * padded_length(keys) : 0;
}

// One sentence. Writes the output, and up to heads * saved_weights() weights.
void attention(const AttentionRows& rows, int64_t heads, const AttentionMask& mask, float* weights);

// Reads gradients.output, writes the gradients of the three inputs, and adds to that of the bias.
void attention_backward(const AttentionRows& rows, const AttentionRows& gradients, int64_t heads,
                        const AttentionMask& mask, float* weights);

// Query row i sees the key and value rows slots[offsets[i]] up to slots[offsets[i + 1]].
struct Slots {
  const int64_t* slots;
  const int64_t* offsets;
};

void cached_attention(const AttentionRows& rows, int64_t heads, const Slots& visible,
                      const Matrix& routing, Range queries);

}  // namespace tolk::kernels
