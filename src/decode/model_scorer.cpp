#include "decode/model_scorer.h"

#include "decode/packing.h"

namespace tolk {

Tensor ModelScorer::step(std::span<const Tokens> joining, const Tokens& latest) {
  const c10::InferenceMode without_autograd;
  const at::Device device = model_.device();
  std::optional<Encoded> encoded;
  if (!joining.empty()) {
    encoded =
        model_.encode(pack({joining.begin(), joining.end()}, Mark::end, device), Mode::inference);
  }
  const Tensor tokens = at::tensor(latest).to(device, at::kLong);
  return model_.logits(model_.decode_step(tokens, encoded ? &*encoded : nullptr, state_));
}

}  // namespace tolk
