#include "ops/cpu/autograd.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/cpu/threaded/threaded.h"
#include "ops/cpu/views.h"

namespace tolk::ops::cpu {
namespace {

// The gradient of a rotation is the inverse rotation.
struct Rope : torch::autograd::Function<Rope> {
  static Tensor rotated(const Tensor& x, const Tensor& angles, int64_t heads, float direction) {
    Tensor y = empty(x.sizes());
    threaded::rope({matrix_of(x), matrix_of(y), matrix_of(angles), heads, direction});
    return y;
  }

  static Tensor forward(AutogradContext* context, const Tensor& x, const Tensor& angles,
                        int64_t heads) {
    context->save_for_backward({angles});
    context->saved_data["heads"] = heads;
    return rotated(x, angles, heads, 1);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    return {rotated(*with_dense_rows(gradients[0]), context->get_saved_variables()[0],
                    context->saved_data["heads"].toInt(), -1),
            {},
            {}};
  }
};

}  // namespace

Tensor CpuBackend::rope(const Tensor& x, const Tensor& angles, int64_t heads) const {
  TORCH_CHECK(x.size(0) == angles.size(0) && angles.size(1) % 2 == 0 &&
              heads * angles.size(1) <= x.size(1));
  if (!x.requires_grad())
    return Rope::rotated(*with_dense_rows(x), *with_dense_rows(angles), heads, 1);
  return Rope::apply(*with_dense_rows(x), *with_dense_rows(angles), heads);
}

}  // namespace tolk::ops::cpu
