#pragma once

#include "ops/sequences.h"

namespace tolk::ops {

struct AttentionInputs {
  Tensor queries;  // [query tokens, heads * d_k]
  Tensor keys;     // [key tokens, heads * d_k]
  Tensor values;   // [key tokens, heads * d_v]
  int64_t heads;
  // In self-attention, what is added to a score: [heads, 2 * reach + 1], by how far the key lies
  // after the query, from -reach. Keys beyond that count as at the reach. May be undefined.
  Tensor distance_bias{};
  // [query tokens, heads], or undefined. Where it is 0, the caller multiplies that head's output by
  // 0, so a backend may leave zeros there and skip the work.
  Tensor routing{};

  AttentionInputs of_heads(int64_t begin, int64_t end) const;
};

// [..., heads], for distances of any shape.
Tensor bias_at(const Tensor& distance_bias, const Tensor& distances);

enum class Mask { none, causal };
constexpr int64_t kNoWindow = 1 << 30;

// The first `heads` heads see only the keys that are at most `reach` positions away.
struct Window {
  int64_t heads;
  int64_t reach;
};

// Attention's softmax alone, to look at: [sentences, heads, longest query, longest key]. Keys that
// are padding, or more than `window` positions away, get 0.
Tensor attention_weights(const AttentionInputs& inputs, const Sequences& of_queries,
                         const Sequences& of_keys, Mask mask, int64_t window = kNoWindow);

}  // namespace tolk::ops
