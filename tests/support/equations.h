#pragma once

#include <cmath>

#include "ops/attention.h"
#include "ops/delta_rule.h"

// One head on one sentence, as slowly and obviously as can be.
namespace tolk::test {

// The paper's equation 1.
inline Tensor softmax_head(const ops::AttentionInputs& head, ops::Mask mask,
                           int64_t window = ops::kNoWindow) {
  const Tensor scores = head.queries.mm(head.keys.t()) / std::sqrt(head.queries.size(1));
  const Tensor back = at::arange(scores.size(0)).unsqueeze(1) - at::arange(scores.size(1));
  const Tensor hidden = (back > window) | (back < (mask == ops::Mask::causal ? 0 : -window));
  return scores.masked_fill(hidden, -INFINITY).softmax(1).mm(head.values);
}

inline Tensor delta_head(const ops::DeltaInputs& head) {
  const auto& [q, k, v, g, beta] = head;
  Tensor s = at::zeros({k.size(1), v.size(1)}, q.options());
  std::vector<Tensor> outputs;
  for (int64_t t = 0; t < q.size(0); ++t) {
    s = g[t].exp().diag().mm(s);
    s = s + beta[t] * at::outer(k[t], v[t] - s.t().mv(k[t]));
    outputs.push_back(s.t().mv(q[t]) / std::sqrt(k.size(1)));
  }
  return at::stack(outputs);
}

}  // namespace tolk::test
