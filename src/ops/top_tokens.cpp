#include "ops/top_tokens.h"

#include "ops/backend.h"
#include "ops/cpu/operations.h"

namespace tolk::ops {

TopTokens top_tokens(const Tensor& logits, int64_t count, int64_t watched_token) {
  TORCH_CHECK(count > 0 && count <= logits.size(1) && watched_token < logits.size(1));
  if constexpr (kHasKernels) {
    if (suits_kernels(logits)) return cpu::top_tokens(logits, count, watched_token);
  }
  const Tensor all = logits.log_softmax(1, at::kFloat);
  const auto [log_probs, tokens] = all.topk(count, 1);
  return {log_probs.cpu(), tokens.cpu(), all.select(1, watched_token).cpu()};
}

}  // namespace tolk::ops
