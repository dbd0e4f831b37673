#include "ops/backend.h"

namespace tolk::ops {

Tensor Backend::linear(const Tensor& x, const Tensor& weight, const Tensor& bias,
                       Activation activation) const {
  return activate(at::linear(in_precision(x), in_precision(weight), in_precision(bias)),
                  activation);
}

Tensor Backend::embedding(const Tensor& table, const Tensor& indices) const {
  return at::embedding(table, indices);
}

}  // namespace tolk::ops
