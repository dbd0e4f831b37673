#pragma once

#include <torch/csrc/autograd/custom_function.h>

namespace tolk::ops::cpu {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

}  // namespace tolk::ops::cpu
