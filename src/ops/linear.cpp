#include "ops/linear.h"

#include "ops/backend.h"
#include "ops/cpu/operations.h"

namespace tolk::ops {

Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias, Activation activation) {
  TORCH_CHECK(x.size(1) == weight.size(1) && (!bias.defined() || bias.size(0) == weight.size(0)));
  if (activation == Activation::swish) return at::silu(linear(x, weight, bias, Activation::none));
  if constexpr (kHasKernels) {
    if (suits_product_kernel(x)) return cpu::linear(x, weight, bias, activation);
  }
  Tensor y = at::linear(x, weight, bias);
  if (suits_kernels(x)) y = y.to(at::kFloat);  // from bf16, so that the other kernels still serve
  return activation == Activation::relu ? y.relu_() : y;
}

}  // namespace tolk::ops
