#include "ops/backend.h"

namespace tolk::ops {

Tensor Backend::linear(const Tensor& x, const Tensor& weight, const Tensor& bias,
                       Activation activation) const {
  return activate(at::linear(in_precision(x), in_precision(weight), in_precision(bias)),
                  activation);
}

}  // namespace tolk::ops
