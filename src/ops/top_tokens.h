#pragma once

#include "ops/tensor.h"

namespace tolk::ops {

// On the CPU, whatever the device of the logits.
struct TopTokens {
  Tensor log_probs;  // [rows, count], best first
  Tensor tokens;     // [rows, count]
  Tensor watched;    // [rows]: the log-probability of one token, whatever its rank
};

// The best `count` of log_softmax(logits), for logits [rows, vocabulary].
TopTokens top_tokens(const Tensor& logits, int64_t count, int64_t watched_token);

}  // namespace tolk::ops
