#pragma once

#include "ops/tensor.h"

namespace tolk::ops {

// On the CPU, whatever the device of the logits.
struct TopTokens {
  Tensor log_probs;  // [rows, count], best first
  Tensor tokens;     // [rows, count]
};

// The best `count` of log_softmax(logits), for logits [rows, vocabulary].
TopTokens top_tokens(const Tensor& logits, int64_t count);

}  // namespace tolk::ops
