#include "ops/backend.h"

namespace tolk::ops {

Loss Backend::output_loss(const Tensor& states, const Tensor& weight, const Tensor& labels,
                          const LossOptions& options) const {
  const Tensor log_probs =
      at::linear(in_precision(states), in_precision(weight)).log_softmax(1, weight.scalar_type());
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
