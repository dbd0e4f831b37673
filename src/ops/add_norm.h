#pragma once

#include "config/architecture.h"
#include "ops/tensor.h"

namespace tolk::ops {

// LayerNorm or RMSNorm over the last dimension.
struct Norm {
  Tensor gain;    // [width]
  Tensor bias{};  // [width], or undefined
  NormStyle style{};

  Tensor operator()(const Tensor& x) const;
};

struct SumAndNorm {
  Tensor sum;
  Tensor normed;
};

}  // namespace tolk::ops
