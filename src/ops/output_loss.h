#pragma once

#include "ops/tensor.h"

namespace tolk::ops {

struct LossOptions {
  double smoothing = 0;
  // R-Drop. Above 0, the second half of the rows must be a second pass over the first half, and
  // each pair adds r_drop * (KL(p, q) + KL(q, p)) / 2.
  double r_drop = 0;
};

// Both are sums over the tokens.
struct Loss {
  Tensor objective;
  Tensor cross_entropy;  // without smoothing, and without a gradient
};

}  // namespace tolk::ops
