#include <cmath>

#include "ops/cpu/cpu_backend.h"
#include "ops/cpu/threaded/threaded.h"
#include "ops/cpu/views.h"

namespace tolk::ops::cpu {

void CpuBackend::adam_update(const std::vector<AdamTensors>& parameters,
                             const AdamStep& step) const {
  for (const auto& [weight, gradient, mean, variance] : parameters) {
    for (const Tensor& tensor : {weight, gradient, mean, variance})
      TORCH_CHECK(tensor.is_contiguous() && tensor.sizes() == weight.sizes());
    threaded::adam({data(weight), data(gradient), data(mean), data(variance)}, step,
                   weight.numel());
  }
}

void CpuBackend::muon_update(const std::vector<MuonTensors>& matrices, const MuonStep& step) const {
  std::vector<threaded::MuonArrays> arrays;
  arrays.reserve(matrices.size());
  for (const auto& [weight, gradient, momentum] : matrices) {
    TORCH_CHECK(weight.is_contiguous() && gradient.is_contiguous() && momentum.is_contiguous());
    arrays.push_back({matrix_of(weight), data(gradient), data(momentum)});
  }
  threaded::muon(arrays, step);
}

double CpuBackend::total_norm(const std::vector<Tensor>& tensors) const {
  double sum = 0;
  for (const Tensor& tensor : tensors)
    sum += threaded::sum_of_squares(data(tensor.contiguous()), tensor.numel());
  return std::sqrt(sum);
}

TopTokens CpuBackend::top_tokens(const Tensor& logits, int64_t count) const {
  TORCH_CHECK(count > 0 && count <= logits.size(1));
  const auto dense = with_dense_rows(logits);
  TopTokens top{.log_probs = empty({logits.size(0), count}),
                .tokens = at::detail::empty_cpu({logits.size(0), count}, at::kLong)};
  threaded::top_tokens(matrix_of(*dense), matrix_of(top.log_probs), matrix_of<int64_t>(top.tokens));
  return top;
}

}  // namespace tolk::ops::cpu
