#include <cmath>

#include "ops/backend.h"

namespace tolk::ops {
namespace {

// [tokens, heads * d] -> [sentences, heads, longest, d]
Tensor padded_by_head(const Tensor& packed, const Sequences& sequences, int64_t heads) {
  return sequences.pad(packed).unflatten(2, {heads, -1}).transpose(1, 2);
}

// [sentences, heads, longest query, longest key], with -infinity for what is hidden. A sentence's
// queries are its last tokens.
Tensor padded_bias(const Tensor& distance_bias, const Sequences& of_queries,
                   const Sequences& of_keys, Mask mask) {
  const auto places = [&](const Sequences& of) {
    return at::arange(of.longest(), distance_bias.device());
  };
  const Tensor earlier = of_keys.is_real().sum(1) - of_queries.is_real().sum(1);
  const Tensor distances =
      places(of_keys) - (places(of_queries) + earlier.unsqueeze(1)).unsqueeze(2);
  Tensor is_hidden = ~of_keys.is_real().unsqueeze(1);
  if (mask == Mask::causal) is_hidden = is_hidden | (distances > 0);
  return bias_at(distance_bias, distances)
      .masked_fill(is_hidden.unsqueeze(3), -INFINITY)
      .permute({0, 3, 1, 2});
}

}  // namespace

Tensor bias_at(const Tensor& distance_bias, const Tensor& distances) {
  const int64_t reach = distance_bias.size(1) / 2;
  return at::embedding(distance_bias.t(), distances.clamp(-reach, reach) + reach);
}

AttentionInputs AttentionInputs::of_heads(int64_t begin, int64_t end) const {
  const auto part = [&](const Tensor& all) {
    return all.slice(1, begin * all.size(1) / heads, end * all.size(1) / heads);
  };
  return {part(queries), part(keys), part(values), end - begin,
          distance_bias.defined() ? distance_bias.slice(0, begin, end) : Tensor()};
}

Tensor Backend::attention(const AttentionInputs& inputs, const Sequences& of_queries,
                          const Sequences& of_keys, Mask mask) const {
  const auto& [queries, keys, values, heads, distance_bias, routing] = inputs;
  // Padding comes last, so the causal mask already hides it from every real query.
  std::optional<Tensor> visible;
  if (distance_bias.defined()) {
    visible = in_precision(padded_bias(distance_bias, of_queries, of_keys, mask)).contiguous();
  } else if (mask == Mask::none) {
    visible = of_keys.is_real().unsqueeze(1).unsqueeze(1);
  }
  const Tensor mixed = at::scaled_dot_product_attention(
      padded_by_head(in_precision(queries), of_queries, heads),
      padded_by_head(in_precision(keys), of_keys, heads),
      padded_by_head(in_precision(values), of_keys, heads), visible,
      /*dropout_p=*/0, /*is_causal=*/!visible);
  return of_queries.unpad(mixed.transpose(1, 2));
}

Tensor attention_weights(const AttentionInputs& inputs, const Sequences& of_queries,
                         const Sequences& of_keys, Mask mask, int64_t window) {
  const at::ScalarType type = at::promote_types(inputs.queries.scalar_type(), at::kFloat);
  const Tensor queries = padded_by_head(inputs.queries.to(type), of_queries, inputs.heads);
  Tensor scores = queries.matmul(padded_by_head(inputs.keys.to(type), of_keys, inputs.heads).mT()) /
                  std::sqrt(queries.size(3));
  if (inputs.distance_bias.defined())
    scores = scores + padded_bias(inputs.distance_bias, of_queries, of_keys, mask);
  const Tensor near = at::ones({scores.size(2), scores.size(3)}, scores.options().dtype(at::kBool))
                          .tril(mask == Mask::causal ? 0 : window)
                          .triu(-window);
  const Tensor visible = near & of_keys.is_real().unsqueeze(1).unsqueeze(1);
  return scores.masked_fill(~visible, -1e30).softmax(3);  // finite, as padding may see nothing
}

Tensor Backend::cached_attention(const AttentionInputs& inputs, const Tensor& slots,
                                 const Sequences& of_slots) const {
  const auto& [queries, keys, values, heads, distance_bias, routing] = inputs;
  const Sequences one_each(std::vector<int64_t>(of_slots.count(), 1), queries.device());
  const auto gather = [&](const Tensor& cache) {
    const Tensor rows = cache.index_select(0, slots);
    return inputs.keys.size(1) == inputs.queries.size(1) ? rows : rows.repeat({1, inputs.heads});
  };
  return attention({queries, gather(keys), gather(values), heads, distance_bias}, one_each,
                   of_slots, Mask::none);
}

void Backend::store_rows(const Tensor& cache, const Tensor& slots, const Tensor& rows) const {
  cache.index_copy_(0, slots, rows);
}

}  // namespace tolk::ops
