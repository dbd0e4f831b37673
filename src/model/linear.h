#pragma once

#include "config/options.h"
#include "model/scope.h"

namespace tolk {

// x Wᵀ + b. The model does not know whether the weights are trainable, packed or int8.
class Linear {
 public:
  // `heads` is given if its outputs (axis 0) or inputs (axis 1) are those of attention heads.
  Linear(const Scope& scope, const ModelOptions& options, int64_t inputs, int64_t outputs,
         const std::optional<HeadAxis>& heads = {})
      : weight_(scope.add_matrix("weight", {outputs, inputs}, Role::matrix, heads)) {
    if (!options.biases) return;
    bias_ = scope.add_bias(outputs, heads && heads->axis == 0 ? heads : std::nullopt);
  }

  Tensor operator()(const Tensor& x, ops::Activation activation = ops::Activation::none) const {
    return weight_->multiply(x, bias_, activation);
  }

 private:
  ops::SharedWeights weight_;
  Tensor bias_;
};

}  // namespace tolk
