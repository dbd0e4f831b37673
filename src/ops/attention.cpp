#include "ops/attention.h"

#include "ops/backend.h"
#include "ops/cpu/operations.h"

namespace tolk::ops {

Tensor attention(const AttentionInputs& inputs, const Sequences& of_queries,
                 const Sequences& of_keys, Mask mask) {
  const auto& [queries, keys, values, heads] = inputs;
  TORCH_CHECK(of_queries.count() == of_keys.count() && queries.size(0) == of_queries.tokens() &&
              keys.size(0) == of_keys.tokens() && values.size(0) == keys.size(0) &&
              queries.size(1) == keys.size(1));
  if constexpr (kHasKernels) {
    if (suits_kernels(queries)) return cpu::attention(inputs, of_queries, of_keys, mask);
  }
  const auto by_head = [&](const Tensor& packed, const Sequences& sequences) {
    return sequences.pad(packed).unflatten(2, {inputs.heads, -1}).transpose(1, 2);
  };  // [sentences, heads, longest, d]
  // Padding comes last, so the causal mask already hides it from every real query.
  std::optional<Tensor> visible;
  if (mask == Mask::none) visible = of_keys.is_real().unsqueeze(1).unsqueeze(1);
  const Tensor mixed = at::scaled_dot_product_attention(
      by_head(queries, of_queries), by_head(keys, of_keys), by_head(values, of_keys), visible,
      /*dropout_p=*/0, /*is_causal=*/mask == Mask::causal);
  return of_queries.unpad(mixed.transpose(1, 2));
}

Tensor cached_attention(const AttentionInputs& inputs, const Tensor& slots,
                        const Sequences& of_slots) {
  const auto& [queries, keys, values, heads] = inputs;
  TORCH_CHECK(queries.size(0) == of_slots.count() && slots.size(0) == of_slots.tokens());
  if constexpr (kHasKernels) {
    if (suits_kernels(queries)) return cpu::cached_attention(inputs, slots, of_slots);
  }
  const Sequences one_each(std::vector<int64_t>(of_slots.count(), 1), queries.device());
  return attention({queries, keys.index_select(0, slots), values.index_select(0, slots), heads},
                   one_each, of_slots, Mask::none);
}

}  // namespace tolk::ops
