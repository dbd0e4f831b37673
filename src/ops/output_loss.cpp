#include "ops/output_loss.h"

#include "ops/backend.h"
#include "ops/cpu/operations.h"

namespace tolk::ops {

Loss output_loss(const Tensor& states, const Tensor& weight, const Tensor& labels,
                 const LossOptions& options) {
  TORCH_CHECK(states.size(0) == labels.size(0) && states.size(1) == weight.size(1));
  TORCH_CHECK(options.r_drop == 0 || states.size(0) % 2 == 0);
  if constexpr (kHasKernels) {
    if (suits_product_kernel(states)) return cpu::output_loss(states, weight, labels, options);
  }
  const Tensor log_probs = at::linear(states, weight).log_softmax(1, weight.scalar_type());
  const Tensor cross_entropy = -log_probs.gather(1, labels.unsqueeze(1)).sum();
  Tensor objective =
      (1 - options.smoothing) * cross_entropy - options.smoothing * log_probs.mean(1).sum();
  if (options.r_drop > 0) {
    const auto passes = log_probs.chunk(2);
    const Tensor divergence = ((passes[0].exp() - passes[1].exp()) * (passes[0] - passes[1])).sum();
    objective = objective + options.r_drop / 2 * divergence;
  }
  return {.objective = objective, .cross_entropy = cross_entropy.detach()};
}

}  // namespace tolk::ops
