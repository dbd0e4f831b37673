#pragma once

#include "ops/sequences.h"

namespace tolk::ops {

struct AttentionInputs {
  Tensor queries;  // [query tokens, heads * d_k]
  Tensor keys;     // [key tokens, heads * d_k]
  Tensor values;   // [key tokens, heads * d_v]
  int64_t heads;
};

enum class Mask { none, causal };

// softmax(Q Kᵀ / √d_k) V for each head, where the queries of sentence i see the keys of sentence i.
// Returns [query tokens, heads * d_v].
Tensor attention(const AttentionInputs& inputs, const Sequences& of_queries,
                 const Sequences& of_keys, Mask mask);

// The same for one query a sentence, with keys and values scattered over a cache: `slots` lists
// their rows, sentence after sentence. Without gradients.
Tensor cached_attention(const AttentionInputs& inputs, const Tensor& slots,
                        const Sequences& of_slots);

}  // namespace tolk::ops
