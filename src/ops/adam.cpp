#include "ops/backend.h"

namespace tolk::ops {

void Backend::adam_update(const std::vector<AdamTensors>& parameters, const AdamStep& ungated,
                          const UpdateGate& gate) const {
  const std::optional<AdamStep> gated = gate.read_into(ungated);
  if (parameters.empty() || !gated) return;
  const AdamStep& step = *gated;
  std::vector<Tensor> weights;
  std::vector<Tensor> raw_gradients;
  std::vector<Tensor> means;
  std::vector<Tensor> variances;
  for (const auto& [weight, gradient, mean, variance] : parameters) {
    weights.push_back(weight);
    raw_gradients.push_back(gradient);
    means.push_back(mean);
    variances.push_back(variance);
  }
  // Over all tensors at once, since a GPU takes longer to start a small kernel than to run it.
  const auto gradients = at::_foreach_mul(raw_gradients, step.gradient_scale);
  at::_foreach_lerp_(means, gradients, 1 - step.beta1);
  at::_foreach_mul_(variances, step.beta2);
  at::_foreach_addcmul_(variances, gradients, gradients, 1 - step.beta2);
  const auto deviations = at::_foreach_sqrt(variances);
  at::_foreach_mul_(deviations, step.variance_correction);
  at::_foreach_add_(deviations, step.epsilon);
  at::_foreach_mul_(weights, step.weight_scale);
  at::_foreach_addcdiv_(weights, means, deviations, -step.rate);
}

Tensor Backend::total_norm(const std::vector<Tensor>& tensors) const {
  return at::stack(at::_foreach_norm(tensors)).to(at::kDouble).norm();
}

}  // namespace tolk::ops
