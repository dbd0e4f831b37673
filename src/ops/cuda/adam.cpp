#include "ops/cuda/cuda_backend.h"
#include "ops/cuda/self_check.h"

namespace tolk::ops::cuda {
namespace {

// AdamStep has the bias corrections already, so LibTorch is told of a step at which they are 1.
void fused_adam(const std::vector<AdamTensors>& parameters, const AdamStep& step,
                const UpdateGate& gate) {
  const auto all = [&](Tensor AdamTensors::* field) {
    Tensors tensors;
    for (const AdamTensors& parameter : parameters) tensors.push_back(parameter.*field);
    return tensors;
  };
  const at::TensorOptions scalars = parameters.front().weight.options();
  const double rate = double{step.rate} / step.variance_correction;
  at::_fused_adamw_(
      all(&AdamTensors::weight), all(&AdamTensors::gradient), all(&AdamTensors::mean),
      all(&AdamTensors::variance), /*max_exp_avg_sqs=*/{},
      Tensors(parameters.size(), at::full({}, 1e12, scalars)), rate, step.beta1, step.beta2,
      /*weight_decay=*/rate > 0 ? (1 - step.weight_scale) / rate : 0,
      double{step.epsilon} / step.variance_correction, /*amsgrad=*/false,
      /*maximize=*/false,
      /*grad_scale=*/(gate.gradient_scale * step.gradient_scale).reciprocal().to(scalars),
      /*found_inf=*/gate.is_open.logical_not().to(scalars));
}

bool fused_adam_works(const Backend& backend) {
  const auto results = [&](bool is_fused) {
    const auto input = [&](int number) {
      return trial_input({1031}, number, backend.tensor_options());
    };
    const AdamTensors x{input(1), input(2), input(3), input(4).abs()};
    const AdamStep step{0.5F, 0.9F, 0.98F, 1e-3F, 0.1F, 1.5F, 0.9F};
    for (const UpdateGate& gate : {UpdateGate(), UpdateGate{.is_open = at::zeros({}, at::kBool)}}) {
      is_fused ? fused_adam({x}, step, gate) : backend.Backend::adam_update({x}, step, gate);
    }
    return Tensors{x.weight, x.mean, x.variance};
  };
  return passes({.name = "fused AdamW",
                 .fused = [&] { return results(true); },
                 .plain = [&] { return results(false); },
                 .precision = at::kFloat});
}

}  // namespace

void CudaBackend::adam_update(const std::vector<AdamTensors>& parameters, const AdamStep& step,
                              const UpdateGate& gate) const {
  if (parameters.empty()) return;
  fused_adam_works(*this) ? fused_adam(parameters, step, gate)
                          : Backend::adam_update(parameters, step, gate);
}

}  // namespace tolk::ops::cuda
