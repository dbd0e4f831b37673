#include "ops/top_tokens.h"

#include "ops/backend.h"
#include "ops/cpu/operations.h"

namespace tolk::ops {

TopTokens top_tokens(const Tensor& logits, int64_t count) {
  TORCH_CHECK(count > 0 && count <= logits.size(1));
  if constexpr (kHasKernels) {
    if (suits_kernels(logits)) return cpu::top_tokens(logits, count);
  }
  const auto [log_probs, tokens] = logits.log_softmax(1, at::kFloat).topk(count, 1);
  return {log_probs.cpu(), tokens.cpu()};
}

}  // namespace tolk::ops
