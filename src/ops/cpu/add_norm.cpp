#include "ops/cpu/autograd.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/cpu/threaded/threaded.h"
#include "ops/cpu/views.h"

namespace tolk::ops::cpu {
namespace {

// The backward pass draws the mask again from its seed, which is cheaper than storing it.
kernels::DropoutMask recall_mask(AutogradContext* context) {
  return {context->saved_data["rate"].toDouble(),
          static_cast<uint64_t>(context->saved_data["seed"].toInt()),
          data<int64_t>(context->saved_data["rows"].toTensor())};
}

kernels::DropoutMask draw_mask(AutogradContext* context, const Dropout& dropout) {
  const RowsInBatch* rows = dropout.rows;
  const auto generator = rows != nullptr ? std::optional(rows->generator) : std::nullopt;
  context->saved_data["rate"] = dropout.rate;
  context->saved_data["seed"] =
      dropout.rate > 0 ? at::empty({}, at::kLong).random_(generator).item<int64_t>() : 0;
  context->saved_data["rows"] = rows != nullptr ? rows->indices : Tensor();
  return recall_mask(context);
}

struct Masked : torch::autograd::Function<Masked> {
  static Tensor masked(const Tensor& x, const kernels::DropoutMask& mask) {
    Tensor y = at::empty_like(x);
    const auto rows_of = [](const Tensor& all) { return matrix_of(all.view({-1, all.size(-1)})); };
    threaded::dropout(rows_of(x), rows_of(y), mask);
    return y;
  }

  static Tensor forward(AutogradContext* context, const Tensor& x, const Dropout& dropout) {
    return masked(x, draw_mask(context, dropout));
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    return {masked(gradients[0].contiguous(), recall_mask(context)), {}};
  }
};

struct AddNorm : torch::autograd::Function<AddNorm> {
  // The sum, its norm and its moments.
  static std::array<Tensor, 3> compute(const Tensor& residual, const Tensor& update,
                                       const Norm& norm, const kernels::DropoutMask& mask) {
    std::array results{empty(update.sizes()), empty(update.sizes()), empty({update.size(0), 2})};
    const kernels::AddNormForward pass{.width = update.size(1),
                                       .epsilon = norm.style.epsilon,
                                       .centres = norm.style.kind == NormKind::layer,
                                       .mask = mask,
                                       .residual = data(residual),
                                       .update = data(update),
                                       .gain = data(norm.gain),
                                       .bias = data(norm.bias),
                                       .sum = data(results[0]),
                                       .normed = data(results[1]),
                                       .moments = data(results[2])};
    threaded::add_norm(pass, update.size(0));
    return results;
  }

  static variable_list forward(AutogradContext* context, const Tensor& residual,
                               const Tensor& update, const Tensor& gain,
                               const std::optional<Tensor>& bias, NormStyle style,
                               const Dropout& dropout, at::ScalarType precision) {
    const auto [sum, normed, moments] = compute(
        residual, update, {gain, bias.value_or(Tensor()), style}, draw_mask(context, dropout));
    context->save_for_backward({as_type(sum, precision), moments, gain});
    context->saved_data["centres"] = style.kind == NormKind::layer;
    context->saved_data["has_bias"] = bias.has_value();
    context->set_materialize_grads(false);  // a post-norm model never uses the sum
    return {sum, normed};
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const Tensor sum = as_type(saved[0], at::kFloat);
    const Tensor d_sum = gradients[0].defined() ? gradients[0].contiguous() : Tensor();
    const Tensor d_normed =
        gradients[1].defined() ? gradients[1].contiguous() : at::zeros_like(sum);
    const kernels::DropoutMask mask = recall_mask(context);
    const Tensor d_residual = at::empty_like(sum);
    const Tensor d_update = mask.rate > 0 ? at::empty_like(sum) : d_residual;
    const kernels::AddNormBackward pass{.width = sum.size(1),
                                        .centres = context->saved_data["centres"].toBool(),
                                        .mask = mask,
                                        .sum = data(sum),
                                        .moments = data(saved[1]),
                                        .gain = data(saved[2]),
                                        .d_sum = data(d_sum),
                                        .d_normed = data(d_normed),
                                        .d_residual = data(d_residual),
                                        .d_update = data(d_update)};
    const Tensor d_weights = empty({2, pass.width});
    threaded::add_norm_backward(pass, sum.size(0), data(d_weights));
    const Tensor d_bias = context->saved_data["has_bias"].toBool() ? d_weights[1] : Tensor();
    return {d_residual, d_update, d_weights[0], d_bias, {}, {}, {}};
  }
};

}  // namespace

Tensor CpuBackend::dropout(const Tensor& x, const Dropout& dropout) const {
  return dropout.rate == 0 ? x : Masked::apply(x.contiguous(), dropout);
}

SumAndNorm CpuBackend::add_norm(const Tensor& residual, const Tensor& update,
                                const Dropout& dropout, const Norm& norm) const {
  TORCH_CHECK(residual.sizes() == update.sizes() && norm.gain.size(0) == update.size(1));
  if (dropout.rate == 0 && !at::GradMode::is_enabled()) {
    auto results =
        AddNorm::compute(*residual.expect_contiguous(), *update.expect_contiguous(), norm, {0, 0});
    return {.sum = std::move(results[0]), .normed = std::move(results[1])};
  }
  const variable_list outputs =
      AddNorm::apply(residual.contiguous(), update.contiguous(), norm.gain, if_defined(norm.bias),
                     norm.style, dropout, options().precision);
  return {.sum = outputs[0], .normed = outputs[1]};
}

}  // namespace tolk::ops::cpu
