#pragma once

#include "ops/steps.h"
#include "ops/tensor.h"

namespace tolk::ops {

// All of one shape, and contiguous.
struct AdamTensors {
  Tensor weight;
  Tensor gradient;
  Tensor mean;
  Tensor variance;
};

}  // namespace tolk::ops
