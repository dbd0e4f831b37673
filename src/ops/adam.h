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

// Changes all but the gradients in place.
void adam_update(const std::vector<AdamTensors>& parameters, const AdamStep& step);

// The Euclidean norm of all the elements together.
double total_norm(const std::vector<Tensor>& tensors);

}  // namespace tolk::ops
