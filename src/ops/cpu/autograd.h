#pragma once

#include <torch/csrc/autograd/custom_function.h>

#include "ops/tensor.h"

namespace tolk::ops::cpu {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// If a weight has room for its gradient, a backward pass adds to that and gives autograd nothing,
// which spares a tensor and a pass over it.
inline bool has_room_for_gradient(const Tensor& weight) {
  return weight.is_leaf() && weight.grad().defined();
}

// A Function takes no undefined tensor.
inline std::optional<at::Tensor> if_defined(const at::Tensor& tensor) {
  return tensor.defined() ? std::optional(tensor) : std::nullopt;
}

}  // namespace tolk::ops::cpu
