#include "ops/cuda/cuda_backend.h"
#include "ops/cuda/self_check.h"

namespace tolk::ops::cuda {
namespace {

// Both take packed tokens, so nothing is padded or masked. Inputs are [tokens, heads, width].
Tensor flash_attention(const Tensors& inputs, const Sequences& of_queries, const Sequences& of_keys,
                       Mask mask) {
  return std::get<0>(at::_flash_attention_forward(
      inputs[0], inputs[1], inputs[2], of_queries.offsets_on_device(), of_keys.offsets_on_device(),
      of_queries.longest(), of_keys.longest(), /*dropout_p=*/0, /*is_causal=*/mask == Mask::causal,
      /*return_debug_mask=*/false));
}

Tensor efficient_attention(const Tensors& inputs, const Sequences& of_queries,
                           const Sequences& of_keys, Mask mask) {
  constexpr int64_t kCausalFromTopLeft = 1;
  return std::get<0>(at::_efficient_attention_forward(
                         inputs[0].unsqueeze(0), inputs[1].unsqueeze(0), inputs[2].unsqueeze(0),
                         /*bias=*/std::nullopt, of_queries.offsets_on_device(),
                         of_keys.offsets_on_device(), of_queries.longest(), of_keys.longest(),
                         /*dropout_p=*/0, mask == Mask::causal ? kCausalFromTopLeft : 0,
                         /*compute_log_sumexp=*/at::GradMode::is_enabled()))
      .squeeze(0);
}

using FusedAttention = decltype(&flash_attention);

Tensor run_fused(FusedAttention form, at::ScalarType precision, const AttentionInputs& inputs,
                 const Sequences& of_queries, const Sequences& of_keys, Mask mask) {
  Tensors by_head;
  for (const Tensor& x : {inputs.queries, inputs.keys, inputs.values}) {
    by_head.push_back(x.to(precision).unflatten(1, {inputs.heads, -1}));
  }
  return form(by_head, of_queries, of_keys, mask).flatten(1);
}

// On inputs that are views of one tensor, as the model's are.
bool attention_works(const char* name, FusedAttention form, const Backend& backend,
                     const AttentionInputs& like, Mask mask) {
  const at::ScalarType precision = backend.options().precision;
  const int64_t heads = like.heads;
  const std::vector widths{like.queries.size(1), like.keys.size(1), like.values.size(1)};
  const auto results = [&](const auto& attend) {
    const Sequences of_queries({1, 150, 7, 2}, backend.device());
    const Sequences of_keys =
        mask == Mask::causal ? of_queries : Sequences({9, 17, 133, 1}, backend.device());
    const Tensor x = trial_input({of_queries.tokens(), widths[0] + widths[1] + widths[2]}, 0,
                                 at::device(backend.device()).dtype(precision))
                         .requires_grad_();
    const Tensors parts = x.split_with_sizes(widths, 1);
    return with_gradients(attend({parts[0], parts[1], parts[2], heads}, of_queries, of_keys), {x});
  };
  using Attend = std::function<Tensor(const AttentionInputs&, const Sequences&, const Sequences&)>;
  return passes({.name = c10::str(mask == Mask::causal ? "causal " : "", name, " in ", precision,
                                  " with d_k ", widths[0] / heads, " and d_v ", widths[2] / heads),
                 .fused =
                     [&] {
                       return results(Attend([&](const auto&... arguments) {
                         return run_fused(form, precision, arguments..., mask);
                       }));
                     },
                 .plain =
                     [&] {
                       return results(Attend([&](const auto&... arguments) {
                         return backend.Backend::attention(arguments..., mask);
                       }));
                     },
                 .precision = precision});
}

}  // namespace

Tensor CudaBackend::attention(const AttentionInputs& inputs, const Sequences& of_queries,
                              const Sequences& of_keys, Mask mask) const {
  if (inputs.distance_bias.defined()) return Backend::attention(inputs, of_queries, of_keys, mask);
  const at::ScalarType precision = options().precision;
  const bool suits_flash = precision != at::kFloat && inputs.keys.size(1) == inputs.values.size(1);
  if (suits_flash && attention_works("flash attention", flash_attention, *this, inputs, mask)) {
    return run_fused(flash_attention, precision, inputs, of_queries, of_keys, mask);
  }
  if (attention_works("memory-efficient attention", efficient_attention, *this, inputs, mask)) {
    return run_fused(efficient_attention, precision, inputs, of_queries, of_keys, mask);
  }
  return Backend::attention(inputs, of_queries, of_keys, mask);
}

}  // namespace tolk::ops::cuda
