#include "ops/backend.h"

namespace tolk::ops {

Tensor Backend::window_attention(const AttentionInputs& inputs, const Sequences& sequences,
                                 Mask mask, Window window) const {
  Tensor local = banded_attention(inputs.of_heads(0, window.heads), sequences, mask, window.reach);
  if (window.heads == inputs.heads) return local;
  return at::cat(
      {local, attention(inputs.of_heads(window.heads, inputs.heads), sequences, sequences, mask)},
      1);
}

// The packed tokens are split into blocks, whatever their sentences, and the queries of a block see
// the keys of that block and of a window on each side.
Tensor Backend::banded_attention(const AttentionInputs& inputs, const Sequences& sequences,
                                 Mask mask, int64_t window) const {
  if (window >= sequences.longest() - 1) return attention(inputs, sequences, sequences, mask);
  const at::Device device = inputs.queries.device();
  const int64_t tokens = sequences.tokens();
  const int64_t block = std::max<int64_t>(window, 16);
  const int64_t ahead = mask == Mask::causal ? 0 : window;
  const auto range = [&](int64_t begin, int64_t end, int64_t step = 1) {
    return at::arange(begin, end, step, at::device(device).dtype(at::kLong));
  };
  const Tensor starts = range(0, tokens, block).unsqueeze(1);
  // Past the end, a query repeats the last one, so that it too has something to see.
  const Tensor query_at = (starts + range(0, block)).clamp_max(tokens - 1);  // [blocks, block]
  const Tensor key_at = starts + range(-window, block + ahead);              // [blocks, span]

  const Tensor positions = sequences.positions();
  const Tensor back = positions.clamp_max(window).take(query_at).unsqueeze(2);
  const Tensor forth = sequences.following().clamp_max(ahead).take(query_at).unsqueeze(2);
  const Tensor distance = key_at.unsqueeze(1) - query_at.unsqueeze(2);
  const Tensor visible = (distance >= -back) & (distance <= forth);  // [blocks, block, span]

  const auto by_head = [&](const Tensor& packed, const Tensor& at) {
    return in_precision(packed)
        .index_select(0, at.flatten().clamp(0, tokens - 1))
        .view({at.size(0), at.size(1), inputs.heads, -1})
        .transpose(1, 2);
  };
  const Tensor mixed = at::scaled_dot_product_attention(
      by_head(inputs.queries, query_at), by_head(inputs.keys, key_at),
      by_head(inputs.values, key_at), visible.unsqueeze(1));
  return mixed.transpose(1, 2)
      .reshape({query_at.numel(), -1})
      .slice(0, 0, tokens)
      .to(inputs.queries.scalar_type());
}

}  // namespace tolk::ops
