#include "ops/cpu/operations.h"
#include "ops/cpu/support.h"

namespace tolk::ops::cpu {
namespace {

// The gradient of a turn is the turn back.
struct Rotate : torch::autograd::Function<Rotate> {
  static Tensor turned(const Tensor& x, const Tensor& turns, int64_t heads, float direction) {
    Tensor y = empty(x.sizes());
    const kernels::Rotation rotation{matrix_of(x), matrix_of(y), matrix_of(turns), heads,
                                     direction};
    parallel_rows(x.size(0), x.size(1),
                  [&](int64_t begin, int64_t end) { kernels::rotate(rotation, {begin, end}); });
    return y;
  }

  static Tensor forward(AutogradContext* context, const Tensor& x, const Tensor& turns,
                        int64_t heads) {
    context->save_for_backward({turns});
    context->saved_data["heads"] = heads;
    return turned(x, turns, heads, 1);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    return {turned(with_dense_rows(gradients[0]), context->get_saved_variables()[0],
                   context->saved_data["heads"].toInt(), -1),
            {},
            {}};
  }
};

}  // namespace

Tensor rotate(const Tensor& x, const Tensor& turns, int64_t heads) {
  if (!x.requires_grad())
    return Rotate::turned(with_dense_rows(x), with_dense_rows(turns), heads, 1);
  return Rotate::apply(with_dense_rows(x), with_dense_rows(turns), heads);
}

}  // namespace tolk::ops::cpu
