#include "ops/cpu/autograd.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/cpu/threaded/threaded.h"
#include "ops/cpu/views.h"
namespace tolk::ops::cpu {
namespace {

Tensor weight_gradient(const Tensor& weight, const Tensor& x, const Tensor& d_y) {
  const bool has_room = has_room_for_gradient(weight);
  const Tensor sum = has_room ? weight.grad() : at::empty(weight.sizes(), weight.options());
  threaded::gemm({.a = {.stored = any_matrix_of(d_y), .transposed = true},
                  .b = {any_matrix_of(x)},
                  .c = matrix_of(sum),
                  .accumulate = has_room});
  return has_room ? Tensor() : sum;
}

// In bf16 the output of ReLU stays so, as the next layer only multiplies it, and both save it.
struct Linear : torch::autograd::Function<Linear> {
  static Tensor forward(AutogradContext* context, const Tensor& input, const Tensor& weight,
                        const std::optional<Tensor>& bias, bool relu, at::ScalarType precision) {
    const Tensor x = input.to(precision);
    Tensor y = at::empty({x.size(0), weight.size(0)}, weight.options());
    threaded::gemm({.a = {any_matrix_of(x)},
                    .b = {.stored = matrix_of(weight), .transposed = true},
                    .c = matrix_of(y),
                    .bias = bias ? data(*bias) : nullptr,
                    .relu = relu});
    if (relu) y = y.to(precision);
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
    const Tensor d_sum = activated.defined() ? at::empty_like(activated) : d_y.to(x.scalar_type());
    const Tensor d_bias = empty({d_y.size(1)});
    if (!activated.defined()) {
      threaded::sum_rows(matrix_of(d_y), data(d_bias));
    } else {
      threaded::relu_backward(any_matrix_of(activated), any_matrix_of(d_y), any_matrix_of(d_sum),
                              data(d_bias));
    }
    Tensor d_weight;
    if (context->needs_input_grad(1)) d_weight = weight_gradient(weight, x, d_sum);
    Tensor d_x;
    if (context->needs_input_grad(0)) {
      d_x = at::empty(x.sizes(), weight.options());
      threaded::gemm({.a = {any_matrix_of(d_sum)}, .b = {matrix_of(weight)}, .c = matrix_of(d_x)});
    }
    return {d_x, d_weight, context->saved_data["has_bias"].toBool() ? d_bias : Tensor(), {}, {}};
  }
};

// LibTorch's own would make a gradient of the whole table's size in every pass.
struct Lookup : torch::autograd::Function<Lookup> {
  static Tensor forward(AutogradContext* context, const Tensor& table, const Tensor& indices) {
    context->save_for_backward({table, indices});
    return at::embedding(table, indices);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const bool has_room = has_room_for_gradient(saved[0]);
    const Tensor sum = has_room ? saved[0].grad() : at::zeros_like(saved[0]);
    const auto d_rows = with_dense_rows(gradients[0]);
    const auto index = saved[1].accessor<int64_t, 1>();
    const kernels::Matrix to = matrix_of(sum);
    const kernels::Matrix from = matrix_of(*d_rows);
    for (int64_t i = 0; i < from.rows; ++i) {
      kernels::add_to(to.slice_rows({index[i], index[i] + 1}), from.slice_rows({i, i + 1}));
    }
    return {has_room ? Tensor() : sum, {}};
  }
};

}  // namespace

Tensor CpuBackend::linear(const Tensor& x, const Tensor& weight, const Tensor& bias,
                          Activation activation) const {
  TORCH_CHECK(x.size(1) == weight.size(1) && (!bias.defined() || bias.size(0) == weight.size(0)));
  const bool is_fused = activation == Activation::relu;
  const Tensor y = Linear::apply(*with_dense_rows(x), *with_dense_rows(weight),
                                 bias.defined() ? std::optional(bias.contiguous()) : std::nullopt,
                                 is_fused, options().precision);
  return is_fused ? y : activate(y, activation);
}

Tensor CpuBackend::embedding(const Tensor& table, const Tensor& indices) const {
  return Lookup::apply(table.contiguous(), indices);
}

}  // namespace tolk::ops::cpu
