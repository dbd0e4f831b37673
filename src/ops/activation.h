#pragma once

#include "ops/tensor.h"

namespace tolk::ops {

enum class Activation { none, relu, swish, gelu_tanh };

// May overwrite x.
inline Tensor activate(Tensor x, Activation activation) {
  switch (activation) {
    case Activation::none:
      return x;
    case Activation::relu:
      return x.relu_();
    case Activation::swish:
      return x.requires_grad() ? at::silu(x) : at::silu_(x);
    case Activation::gelu_tanh:
      return at::gelu(x, "tanh");
  }
  TORCH_CHECK(false, "unknown activation");
}

}  // namespace tolk::ops
