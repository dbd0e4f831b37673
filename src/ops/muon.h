#pragma once

#include "ops/steps.h"
#include "ops/tensor.h"

namespace tolk::ops {

// Contiguous matrices of one shape.
struct MuonTensors {
  Tensor weight;
  Tensor gradient;
  Tensor momentum;
};

}  // namespace tolk::ops
