#pragma once

#include "model/parameters.h"

namespace tolk {

// x Wᵀ + b. The model does not know whether the weights are trainable, packed or int8.
class Linear {
 public:
  Linear(const Scope& scope, int64_t inputs, int64_t outputs)
      : weight_(scope.add_matrix("weight", {outputs, inputs}, Role::matrix)),
        bias_(scope.add("bias", {outputs}, Role::bias)) {}

  Tensor operator()(const Tensor& x, ops::Activation activation = ops::Activation::none) const {
    return weight_->multiply(x, bias_, activation);
  }

 private:
  ops::SharedWeights weight_;
  Tensor bias_;
};

}  // namespace tolk
