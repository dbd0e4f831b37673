#include "model/context.h"

namespace tolk {

Tensor* Context::wanted_weights(Site site) const {
  if (hooks == nullptr || state != nullptr || !hooks->weights.contains(site)) return nullptr;
  return &hooks->weights.at(site);
}

Tensor Context::attend(Site site, const ops::AttentionInputs& inputs, const Sequences& keys,
                       ops::Mask mask) const {
  if (Tensor* weights = wanted_weights(site))
    *weights = ops::attention_weights(inputs, *sequences, keys, mask);
  return backend.attention(inputs, *sequences, keys, mask);
}

Tensor Context::gated(Site site, const Tensor& heads) const {
  if (hooks == nullptr || !hooks->gates.contains(site)) return heads;
  const Tensor& gates = hooks->gates.at(site);
  return scale_heads(heads, gates.dim() == 1 ? gates.unsqueeze(0) : sequences->spread(gates));
}

Tensor scale_heads(const Tensor& heads, const Tensor& factors) {
  return (heads.unflatten(1, {factors.size(1), -1}) * factors.unsqueeze(2)).flatten(1);
}

}  // namespace tolk
