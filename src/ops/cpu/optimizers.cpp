#include <cmath>

#include "ops/cpu/cpu_backend.h"
#include "ops/cpu/threaded/threaded.h"
#include "ops/cpu/views.h"

namespace tolk::ops::cpu {

void CpuBackend::adam_update(const std::vector<AdamTensors>& parameters, const AdamStep& step,
                             const UpdateGate& gate) const {
  const std::optional<AdamStep> gated = gate.read_into(step);
  if (!gated) return;
  for (const auto& [weight, gradient, mean, variance] : parameters) {
    for (const Tensor& tensor : {weight, gradient, mean, variance})
      TORCH_CHECK(tensor.is_contiguous() && tensor.sizes() == weight.sizes());
    threaded::adam({data(weight), data(gradient), data(mean), data(variance)}, *gated,
                   weight.numel());
  }
}

void CpuBackend::muon_update(const std::vector<MuonTensors>& matrices, const MuonStep& step,
                             const UpdateGate& gate) const {
  const std::optional<MuonStep> gated = gate.read_into(step);
  if (!gated) return;
  std::vector<threaded::MuonArrays> arrays;
  arrays.reserve(matrices.size());
  for (const auto& [weight, gradient, momentum] : matrices) {
    TORCH_CHECK(weight.is_contiguous() && gradient.is_contiguous() && momentum.is_contiguous());
    arrays.push_back({matrix_of(weight), data(gradient), data(momentum)});
  }
  threaded::muon(arrays, *gated);
}

Tensor CpuBackend::total_norm(const std::vector<Tensor>& tensors) const {
  double sum = 0;
  for (const Tensor& tensor : tensors)
    sum += threaded::sum_of_squares(data(tensor.contiguous()), tensor.numel());
  return at::scalar_tensor(std::sqrt(sum), at::kDouble);
}

}  // namespace tolk::ops::cpu
