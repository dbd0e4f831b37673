#include "ops/cpu/autograd.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/cpu/threaded/threaded.h"
#include "ops/cpu/views.h"
namespace tolk::ops::cpu {
namespace {

// If the weight has room for its gradient, the GEMM adds to that and autograd gets nothing, which
// spares a tensor and a pass over it.
Tensor weight_gradient(const Tensor& weight, const Tensor& x, const Tensor& d_y) {
  const bool has_room = weight.is_leaf() && weight.grad().defined();
  const Tensor sum = has_room ? weight.grad() : at::empty(weight.sizes(), weight.options());
  threaded::gemm({.a = {.stored = matrix_of(d_y), .transposed = true},
                  .b = {matrix_of(x)},
                  .c = matrix_of(sum),
                  .accumulate = has_room});
  return has_room ? Tensor() : sum;
}

struct Linear : torch::autograd::Function<Linear> {
  static Tensor forward(AutogradContext* context, const Tensor& x, const Tensor& weight,
                        const std::optional<Tensor>& bias, bool relu) {
    Tensor y = at::empty({x.size(0), weight.size(0)}, x.options());
    threaded::gemm({.a = {matrix_of(x)},
                    .b = {.stored = matrix_of(weight), .transposed = true},
                    .c = matrix_of(y),
                    .bias = bias ? data(*bias) : nullptr,
                    .relu = relu});
    context->saved_data["has_bias"] = bias.has_value();
    context->save_for_backward({x, weight, relu ? y : Tensor()});
    return y;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const Tensor& x = saved[0];
    const Tensor& weight = saved[1];
    const Tensor& activated = saved[2];
    const Tensor d_y = *with_dense_rows(gradients[0]);
    const Tensor d_sum = activated.defined() ? at::empty_like(activated) : d_y;
    const Tensor d_bias = empty({d_y.size(1)});
    if (activated.defined()) {
      threaded::relu_backward(matrix_of(activated), matrix_of(d_y), matrix_of(d_sum), data(d_bias));
    } else {
      threaded::sum_rows(matrix_of(d_y), data(d_bias));
    }
    Tensor d_weight;
    if (context->needs_input_grad(1)) d_weight = weight_gradient(weight, x, d_sum);
    Tensor d_x;
    if (context->needs_input_grad(0)) {
      d_x = at::empty(x.sizes(), x.options());
      threaded::gemm({.a = {matrix_of(d_sum)}, .b = {matrix_of(weight)}, .c = matrix_of(d_x)});
    }
    return {d_x, d_weight, context->saved_data["has_bias"].toBool() ? d_bias : Tensor(), {}};
  }
};

}  // namespace

Tensor CpuBackend::linear(const Tensor& x, const Tensor& weight, const Tensor& bias,
                          Activation activation) const {
  TORCH_CHECK(x.size(1) == weight.size(1) && (!bias.defined() || bias.size(0) == weight.size(0)));
  const bool is_fused = activation == Activation::relu;
  const Tensor y =
      Linear::apply(*with_dense_rows(x), *with_dense_rows(weight),
                    bias.defined() ? std::optional(bias.contiguous()) : std::nullopt, is_fused);
  return is_fused ? y : activate(y, activation);
}

}  // namespace tolk::ops::cpu
