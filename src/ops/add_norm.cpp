#include "ops/add_norm.h"

#include "ops/backend.h"
#include "ops/cpu/operations.h"

namespace tolk::ops {

Tensor dropout(const Tensor& x, double rate) {
  if (rate == 0) return x;
  if constexpr (kHasKernels) {
    if (suits_kernels(x)) return cpu::dropout(x, rate);
  }
  return at::dropout(x, rate, /*train=*/true);
}

Tensor layer_norm(const Tensor& x, const NormWeights& norm) {
  return at::layer_norm(x, {x.size(1)}, norm.gain, norm.bias, kNormEpsilon);
}

Tensor rms_norm(const Tensor& x, const Tensor& gain) {
  return x * (x.square().mean(-1, true) + kNormEpsilon).rsqrt() * gain;
}

SumAndNorm add_norm(const Tensor& residual, const Tensor& update, double dropout_rate,
                    const NormWeights& norm) {
  TORCH_CHECK(residual.sizes() == update.sizes() && norm.gain.size(0) == update.size(1));
  if constexpr (kHasKernels) {
    if (suits_kernels(update)) return cpu::add_norm(residual, update, dropout_rate, norm);
  }
  const Tensor sum = residual + dropout(update, dropout_rate);
  return {.sum = sum, .normed = layer_norm(sum, norm)};
}

}  // namespace tolk::ops
