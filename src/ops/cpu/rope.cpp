#include "ops/cpu/operations.h"
#include "ops/cpu/support.h"

namespace tolk::ops::cpu {
namespace {

// The gradient of a turn is the turn back.
struct Rope : torch::autograd::Function<Rope> {
  static Tensor rotated(const Tensor& x, const Tensor& rope_angles, int64_t heads,
                        float direction) {
    Tensor y = empty(x.sizes());
    const kernels::RopeRows pass{matrix_of(x), matrix_of(y), matrix_of(rope_angles), heads,
                                 direction};
    parallel_rows(x.size(0), x.size(1),
                  [&](int64_t begin, int64_t end) { kernels::rope(pass, {begin, end}); });
    return y;
  }

  static Tensor forward(AutogradContext* context, const Tensor& x, const Tensor& rope_angles,
                        int64_t heads) {
    context->save_for_backward({rope_angles});
    context->saved_data["heads"] = heads;
    return rotated(x, rope_angles, heads, 1);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    return {rotated(with_dense_rows(gradients[0]), context->get_saved_variables()[0],
                    context->saved_data["heads"].toInt(), -1),
            {},
            {}};
  }
};

}  // namespace

Tensor rope(const Tensor& x, const Tensor& rope_angles, int64_t heads) {
  if (!x.requires_grad())
    return Rope::rotated(with_dense_rows(x), with_dense_rows(rope_angles), heads, 1);
  return Rope::apply(with_dense_rows(x), with_dense_rows(rope_angles), heads);
}

}  // namespace tolk::ops::cpu
