#pragma once

#include "ops/sequences.h"

namespace tolk::ops {

struct AttentionInputs {
  Tensor queries;  // [query tokens, heads * d_k]
  Tensor keys;     // [key tokens, heads * d_k]
  Tensor values;   // [key tokens, heads * d_v]
  int64_t heads;

  AttentionInputs of_heads(int64_t begin, int64_t end) const;
};

enum class Mask { none, causal };
constexpr int64_t kNoWindow = 1 << 30;

// softmax(Q Kᵀ / √d_k) V for each head, where the queries of sentence i see the keys of sentence i.
// Returns [query tokens, heads * d_v].
Tensor attention(const AttentionInputs& inputs, const Sequences& of_queries,
                 const Sequences& of_keys, Mask mask);

// The softmax alone, to look at: [sentences, heads, longest query, longest key]. Keys that are
// padding, or more than `window` places away, get 0.
Tensor attention_weights(const AttentionInputs& inputs, const Sequences& of_queries,
                         const Sequences& of_keys, Mask mask, int64_t window = kNoWindow);

// Attention for one query a sentence, with keys and values scattered over a cache: `slots` lists
// their rows, sentence after sentence. Keys as wide as one head are shared by all heads, and so are
// their values. Without gradients.
Tensor cached_attention(const AttentionInputs& inputs, const Tensor& slots,
                        const Sequences& of_slots);

// cache[slots] = rows
void store_rows(const Tensor& cache, const Tensor& slots, const Tensor& rows);

}  // namespace tolk::ops
