#pragma once

#include "ops/sequences.h"

// The gated delta rule. Each head has a state S [d_k, d_v] that starts at zero, and for each token
//   S ← diag(exp g) S      S ← S + β k (v - Sᵀk)ᵀ      o = Sᵀq / √d_k
namespace tolk::ops {

struct DeltaInputs {
  Tensor queries;     // [tokens, heads * d_k]
  Tensor keys;        // [tokens, heads * d_k]
  Tensor values;      // [tokens, heads * d_v]
  Tensor log_decays;  // [tokens, heads * d_k]: g
  Tensor strengths;   // [tokens, heads]: β
};

// One token for each row of `state` [rows, heads, d_k, d_v], which is changed in place.
Tensor delta_step(const DeltaInputs& inputs, const Tensor& state);

}  // namespace tolk::ops
