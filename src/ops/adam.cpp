#include "ops/adam.h"

#include "ops/backend.h"
#include "ops/cpu/operations.h"

namespace tolk::ops {

void adam_update(const AdamTensors& tensors, const AdamStep& step) {
  const auto& [weight, raw_gradient, mean, variance] = tensors;
  for (const Tensor& tensor : {weight, raw_gradient, mean, variance}) {
    TORCH_CHECK(tensor.is_contiguous() && tensor.sizes() == weight.sizes());
  }
  if constexpr (kHasKernels) {
    if (suits_kernels(weight)) return cpu::adam_update(tensors, step);
  }
  const Tensor gradient = raw_gradient * step.gradient_scale;
  mean.lerp_(gradient, 1 - step.beta1);
  variance.mul_(step.beta2).addcmul_(gradient, gradient, 1 - step.beta2);
  const Tensor deviation = variance.sqrt().mul_(step.variance_correction).add_(step.epsilon);
  weight.mul_(step.weight_scale).addcdiv_(mean, deviation, -step.rate);
}

double total_norm(const std::vector<Tensor>& tensors) {
  if constexpr (kHasKernels) {
    if (suits_kernels(tensors.front())) return cpu::total_norm(tensors);
  }
  return at::stack(at::_foreach_norm(tensors)).norm().item<double>();
}

}  // namespace tolk::ops
