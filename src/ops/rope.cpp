#include "ops/rope.h"

#include "ops/backend.h"
#include "ops/cpu/operations.h"

namespace tolk::ops {

Tensor rope(const Tensor& x, const Tensor& rope_angles, int64_t heads) {
  const int64_t width = heads * rope_angles.size(1);
  TORCH_CHECK(x.size(0) == rope_angles.size(0) && rope_angles.size(1) % 2 == 0 &&
              width <= x.size(1));
  if constexpr (kHasKernels) {
    if (suits_kernels(x)) return cpu::rope(x, rope_angles, heads);
  }
  const auto pair = x.slice(1, 0, width).unflatten(1, {heads, -1}).chunk(2, 2);
  const auto cos_sin = rope_angles.unsqueeze(1).chunk(2, 2);
  const Tensor rotated = at::cat({(pair[0] * cos_sin[0]) - (pair[1] * cos_sin[1]),
                                  (pair[0] * cos_sin[1]) + (pair[1] * cos_sin[0])},
                                 2);
  return at::cat({rotated.flatten(1).to(x.scalar_type()), x.slice(1, width)}, 1);
}

}  // namespace tolk::ops
