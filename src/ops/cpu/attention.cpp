#include "ops/cpu/autograd.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/cpu/threaded/threaded.h"
#include "ops/cpu/views.h"

namespace tolk::ops::cpu {
namespace {

kernels::Matrix matrix_if_any(const Tensor& x) {
  return x.defined() ? matrix_of(x) : kernels::Matrix{};
}

Tensor dense_routing(const AttentionInputs& inputs) {
  return inputs.routing.defined() ? inputs.routing.to(at::kFloat).contiguous() : Tensor();
}

struct SavedLayout : torch::CustomClassHolder, threaded::AttentionLayout {
  SavedLayout(threaded::AttentionLayout layout, Tensor own_routing)
      : AttentionLayout(std::move(layout)), routing(std::move(own_routing)) {
    mask.routing = matrix_if_any(routing);
  }

  Tensor routing;
};

kernels::AttentionRows rows_of(const Tensor& queries, const Tensor& keys, const Tensor& values,
                               const Tensor& output, const Tensor& distance_bias) {
  return {matrix_of(queries), matrix_of(keys), matrix_of(values), matrix_of(output),
          matrix_if_any(distance_bias)};
}

threaded::SavedAttention views_of(const variable_list& saved) {
  return {any_matrix_of(saved[0]), any_matrix_of(saved[1]), any_matrix_of(saved[2]),
          any_matrix_of(saved[3])};
}

struct Attention : torch::autograd::Function<Attention> {
  static Tensor forward(AutogradContext* context, const Tensor& queries, const Tensor& keys,
                        const Tensor& values, const std::optional<Tensor>& distance_bias,
                        const c10::intrusive_ptr<SavedLayout>& layout, at::ScalarType precision) {
    Tensor output = at::empty({queries.size(0), values.size(1)}, queries.options());
    variable_list saved{queries, keys, values};
    if (precision != at::kFloat) {
      for (Tensor& tensor : saved) tensor = at::detail::empty_cpu(tensor.sizes(), precision);
    }
    saved.emplace_back(at::detail::empty_cpu({1, layout->weight_offsets().back()}, precision));
    saved.push_back(distance_bias.value_or(Tensor()));
    threaded::attention(rows_of(queries, keys, values, output, saved.back()), *layout,
                        views_of(saved));
    context->save_for_backward(saved);
    context->saved_data["layout"] = c10::IValue::make_capsule(layout);
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const auto layout =
        c10::static_intrusive_pointer_cast<SavedLayout>(context->saved_data["layout"].toCapsule());
    const Tensor d_output = *with_dense_rows(gradients[0]);
    variable_list d_inputs(6);
    for (int i = 0; i < 3; ++i) d_inputs[i] = empty(saved[i].sizes());
    const Tensor& bias = saved[4];
    const int64_t sentences = std::ssize(layout->query_offsets) - 1;
    const bool learns_bias = bias.defined() && bias.requires_grad();
    const Tensor d_bias =
        learns_bias ? at::zeros({sentences * bias.size(0), bias.size(1)}) : Tensor();
    threaded::attention_backward(views_of(saved), matrix_if_any(bias),
                                 rows_of(d_inputs[0], d_inputs[1], d_inputs[2], d_output, d_bias),
                                 *layout);
    if (learns_bias) d_inputs[3] = d_bias.unflatten(0, {sentences, -1}).sum(0);
    return d_inputs;
  }
};

Tensor attend(const AttentionInputs& inputs, const Sequences& of_queries, const Sequences& of_keys,
              const kernels::AttentionMask& mask, at::ScalarType precision) {
  const auto& [queries, keys, values, heads, distance_bias, routing] = inputs;
  TORCH_CHECK(!routing.defined() ||
              (routing.size(0) == queries.size(0) && routing.size(1) == heads));
  TORCH_CHECK(of_queries.count() == of_keys.count() && queries.size(0) == of_queries.tokens() &&
              keys.size(0) == of_keys.tokens() && values.size(0) == keys.size(0) &&
              queries.size(1) == keys.size(1));
  TORCH_CHECK(!distance_bias.defined() ||
              (distance_bias.is_contiguous() && of_queries.offsets() == of_keys.offsets()));
  return Attention::apply(
      *with_dense_rows(queries), *with_dense_rows(keys), *with_dense_rows(values),
      if_defined(distance_bias),
      c10::make_intrusive<SavedLayout>(
          threaded::AttentionLayout{of_queries.offsets(), of_keys.offsets(), heads, mask},
          dense_routing(inputs)),
      precision);
}

}  // namespace

Tensor CpuBackend::attention(const AttentionInputs& inputs, const Sequences& of_queries,
                             const Sequences& of_keys, Mask mask) const {
  return attend(inputs, of_queries, of_keys, {.causal = mask == Mask::causal}, options().precision);
}

Tensor CpuBackend::window_attention(const AttentionInputs& inputs, const Sequences& sequences,
                                    Mask mask, Window window) const {
  return attend(
      inputs, sequences, sequences,
      {.causal = mask == Mask::causal, .local_heads = window.heads, .window = window.reach},
      options().precision);
}

Tensor CpuBackend::cached_attention(const AttentionInputs& inputs, const Tensor& slots,
                                    const Sequences& of_slots) const {
  TORCH_CHECK(inputs.queries.size(0) == of_slots.count() && slots.size(0) == of_slots.tokens());
  const auto queries = with_dense_rows(inputs.queries);
  const auto keys = with_dense_rows(inputs.keys);
  const auto values = with_dense_rows(inputs.values);
  // Shared values are read by each head.
  Tensor output = empty({queries->size(0), values->size(1) * queries->size(1) / keys->size(1)});
  threaded::cached_attention(rows_of(*queries, *keys, *values, output, inputs.distance_bias),
                             inputs.heads, {data<int64_t>(slots), of_slots.offsets().data()},
                             matrix_if_any(dense_routing(inputs)), of_slots.longest());
  return output;
}

void CpuBackend::store_rows(const Tensor& cache, const Tensor& slots, const Tensor& rows) const {
  TORCH_CHECK(slots.size(0) == rows.size(0) && cache.size(1) == rows.size(1));
  const auto dense = with_dense_rows(rows);
  const kernels::Matrix from = matrix_of(*dense);
  const kernels::Matrix to = matrix_of(cache);
  const auto* slot = slots.const_data_ptr<int64_t>();
  for (int64_t i = 0; i < from.rows; ++i) std::copy_n(from.row(i), from.columns, to.row(slot[i]));
}

}  // namespace tolk::ops::cpu
