#pragma once

#include "model/parameters.h"
#include "ops/linear.h"

namespace tolk {

// x Wᵀ + b. How the weights are stored is known here and nowhere else in the model.
class Linear {
 public:
  Linear(const Scope& scope, int64_t inputs, int64_t outputs)
      : weight_(scope.add("weight", {outputs, inputs}, Role::matrix)),
        bias_(scope.add("bias", {outputs}, Role::bias)) {}

  Tensor operator()(const Tensor& x, ops::Activation activation = ops::Activation::none) const {
    return ops::linear(x, weight_, bias_, activation);
  }

 private:
  Tensor weight_;
  Tensor bias_;
};

}  // namespace tolk
