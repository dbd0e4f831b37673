#pragma once

#include "ops/tensor.h"

namespace tolk::ops {

// Rotary positions (Su et al. 2021). `turns` is [tokens, d]: the cosines of d / 2 angles, and then
// their sines. In each of the first `heads` runs of d columns of x, the pair of columns i and
// i + d / 2 is turned by angle i. Any further columns stay as they are.
Tensor rope(const Tensor& x, const Tensor& rope_angles, int64_t heads);

}  // namespace tolk::ops
