#include "ops/rotate.h"

#include "ops/backend.h"
#include "ops/cpu/operations.h"

namespace tolk::ops {

Tensor rotate(const Tensor& x, const Tensor& turns, int64_t heads) {
  const int64_t width = heads * turns.size(1);
  TORCH_CHECK(x.size(0) == turns.size(0) && turns.size(1) % 2 == 0 && width <= x.size(1));
  if constexpr (kHasKernels) {
    if (suits_kernels(x)) return cpu::rotate(x, turns, heads);
  }
  const auto pair = x.slice(1, 0, width).unflatten(1, {heads, -1}).chunk(2, 2);
  const auto turn = turns.unsqueeze(1).chunk(2, 2);
  const Tensor turned = at::cat(
      {(pair[0] * turn[0]) - (pair[1] * turn[1]), (pair[0] * turn[1]) + (pair[1] * turn[0])}, 2);
  return at::cat({turned.flatten(1).to(x.scalar_type()), x.slice(1, width)}, 1);
}

}  // namespace tolk::ops
