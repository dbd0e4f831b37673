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

// Runs a GEMM into a new matrix of floats or bf16.
Tensor matmul(kernels::Gemm task, int64_t columns, at::ScalarType type) {
  const Tensor sums = at::detail::empty_cpu({task.a.rows(), columns}, at::kFloat);
  Tensor result = type == at::kFloat ? sums : Tensor(at::detail::empty_cpu(sums.sizes(), type));
  task.c = matrix_of(sums);
  if (type != at::kFloat) task.rounded = bf16_matrix_of(result);
  threaded::gemm(task);
  return result;
}

// In bf16 the output of ReLU stays so, as the next layer only multiplies it, and both save it.
struct Linear : torch::autograd::Function<Linear> {
  static Tensor forward(AutogradContext* context, const Tensor& input, const Tensor& weight,
                        const std::optional<Tensor>& bias, bool relu, at::ScalarType precision) {
    const Tensor x = as_type(input, precision);
    Tensor y = matmul({.a = {any_matrix_of(x)},
                       .b = {.stored = matrix_of(weight), .transposed = true},
                       .c = {},
                       .bias = bias ? data(*bias) : nullptr,
                       .relu = relu},
                      weight.size(0), relu ? precision : at::kFloat);
    context->saved_data["input_type"] = input.scalar_type();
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
    const bool is_plain = !activated.defined() && x.scalar_type() == at::kFloat;
    const Tensor d_sum =
        is_plain ? d_y : Tensor(at::detail::empty_cpu(d_y.sizes(), x.scalar_type()));
    const Tensor d_bias = empty({d_y.size(1)});
    if (is_plain) {
      threaded::sum_rows(matrix_of(d_y), data(d_bias));
    } else if (activated.defined()) {
      threaded::relu_backward(any_matrix_of(activated), any_matrix_of(d_y), any_matrix_of(d_sum),
                              data(d_bias));
    } else {
      threaded::sum_and_round_rows(matrix_of(d_y), bf16_matrix_of(d_sum), data(d_bias));
    }
    Tensor d_weight;
    if (context->needs_input_grad(1)) d_weight = weight_gradient(weight, x, d_sum);
    Tensor d_x;
    if (context->needs_input_grad(0)) {
      d_x = matmul({.a = {any_matrix_of(d_sum)}, .b = {matrix_of(weight)}, .c = {}}, x.size(1),
                   context->saved_data["input_type"].toScalarType());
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

// Arm's instruction has not been timed.
bool CpuBackend::is_faster_in_bf16() const {
#ifdef __x86_64__
  return kernels::has_bf16_instruction() || threaded::has_amx();
#else
  return false;
#endif
}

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
