#include <cmath>

#include "ops/backend.h"

namespace tolk::ops {
namespace {

// A run of tokens at once, all [sentences, heads, tokens, width]. Returns their outputs before the
// scale, and moves `state` past them.
Tensor delta_chunk(const DeltaInputs& chunk, Tensor& state) {
  const auto& [q, k, v, g, beta] = chunk;
  const Tensor decay = g.cumsum(2);
  const Tensor is_later = at::ones({g.size(2), g.size(2)}, g.options().dtype(at::kBool)).triu(1);
  // [..., t, s, d_k]: key s as token t finds it. The mask comes first, or exp could overflow.
  const Tensor faded = (decay.unsqueeze(3) - decay.unsqueeze(2))
                           .masked_fill(is_later.unsqueeze(2), -INFINITY)
                           .exp() *
                       k.unsqueeze(2);
  const auto meets_keys = [&](const Tensor& x) { return (faded * x.unsqueeze(3)).sum(4); };
  const Tensor kept = decay.exp();
  const Tensor updates = at::linalg_solve_triangular(
      (beta * meets_keys(k)).tril(-1), beta * (v - (k * kept).matmul(state)),
      /*upper=*/false, /*left=*/true, /*unitriangular=*/true);
  Tensor outputs = (q * kept).matmul(state) + meets_keys(q).matmul(updates);
  state = (kept.select(2, -1).unsqueeze(3) * state) + faded.select(2, -1).mT().matmul(updates);
  return outputs;
}

}  // namespace

Tensor Backend::delta_rule(const DeltaInputs& inputs, const Sequences& sequences) const {
  const auto& [queries, keys, values, log_decays, strengths] = inputs;
  constexpr int64_t kChunk = 32;
  const int64_t heads = strengths.size(1);
  const auto chunks = [&](const Tensor& packed) {
    const Tensor exact = packed.to(tensor_options());  // bf16 could not sum up the state
    return sequences.pad(exact).unflatten(2, {heads, -1}).transpose(1, 2).split(kChunk, 2);
  };
  const auto q = chunks(queries);
  const auto k = chunks(keys);
  const auto v = chunks(values);
  const auto g = chunks(log_decays);
  const auto beta = chunks(strengths);
  Tensor state = q[0].new_zeros({sequences.count(), heads, q[0].size(3), v[0].size(3)});
  std::vector<Tensor> outputs(q.size());
  for (size_t i = 0; i < q.size(); ++i)
    outputs[i] = delta_chunk({q[i], k[i], v[i], g[i], beta[i]}, state);
  return sequences.unpad(at::cat(outputs, 2).transpose(1, 2)) / std::sqrt(state.size(2));
}

Tensor delta_step(const DeltaInputs& inputs, const Tensor& state) {
  const auto column = [&](const Tensor& x) { return x.reshape({x.size(0), state.size(1), -1, 1}); };
  const Tensor key = column(inputs.keys);
  state.mul_(column(inputs.log_decays).exp());
  const Tensor error = column(inputs.values).mT() - key.mT().matmul(state);
  state.addcmul_(key, column(inputs.strengths) * error);
  return column(inputs.queries).mT().matmul(state).flatten(1) / std::sqrt(state.size(2));
}

}  // namespace tolk::ops
