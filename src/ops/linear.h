#pragma once

#include "ops/tensor.h"

namespace tolk::ops {

enum class Activation { none, relu, swish };

// activation(x Wᵀ + b) for x [tokens, in], weight [out, in] and bias [out], which may be undefined.
Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias, Activation activation);

}  // namespace tolk::ops
