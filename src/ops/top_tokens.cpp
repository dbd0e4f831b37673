#include "ops/backend.h"

namespace tolk::ops {

TopTokens Backend::top_tokens(const Tensor& logits, int64_t count) const {
  const auto [log_probs, tokens] = logits.log_softmax(1, at::kFloat).topk(count, 1);
  return {log_probs.cpu(), tokens.cpu()};
}

}  // namespace tolk::ops
