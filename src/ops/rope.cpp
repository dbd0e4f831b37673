#include "ops/backend.h"

namespace tolk::ops {

Tensor Backend::rope(const Tensor& x, const Tensor& angles, int64_t heads) const {
  const int64_t width = heads * angles.size(1);
  const auto pair = x.slice(1, 0, width).unflatten(1, {heads, -1}).chunk(2, 2);
  const auto cos_sin = angles.unsqueeze(1).chunk(2, 2);
  const Tensor rotated = at::cat({(pair[0] * cos_sin[0]) - (pair[1] * cos_sin[1]),
                                  (pair[0] * cos_sin[1]) + (pair[1] * cos_sin[0])},
                                 2);
  return at::cat({rotated.flatten(1).to(x.scalar_type()), x.slice(1, width)}, 1);
}

}  // namespace tolk::ops
