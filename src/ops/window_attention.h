#pragma once

#include "ops/attention.h"

namespace tolk::ops {

// Self-attention in which a token sees only those of its sentence that are at most `window` places
// away. Time and memory are O(tokens * window).
Tensor window_attention(const AttentionInputs& inputs, const Sequences& sequences, Mask mask,
                        int64_t window);

}  // namespace tolk::ops
