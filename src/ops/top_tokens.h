#pragma once

#include "ops/tensor.h"

namespace tolk::ops {

// On the CPU, whatever the device of the logits.
struct TopTokens {
  Tensor log_probs;  // [rows, count], best first
  Tensor tokens;     // [rows, count]
};

}  // namespace tolk::ops
