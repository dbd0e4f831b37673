#include "model/decoding_state.h"
#include "model/multi_head.h"
#include "model/variants/variants.h"

namespace tolk {
namespace {

class WindowAttention final : public SelfAttention {
 public:
  WindowAttention(const Scope& scope, const ModelOptions& options, Site site, int local_heads)
      : SelfAttention(scope, options, site),
        window_{.heads = std::ranges::count_if(heads_at(options, site),
                                               [&](int head) { return head < local_heads; }),
                .reach = options.window} {}

 private:
  Tensor mix(const ops::AttentionInputs& inputs, const Tensor& x,
             const Context& context) const override {
    if (window_.heads == 0) return SelfAttention::mix(inputs, x, context);
    if (context.state != nullptr) {
      return by_window(inputs, [&](const ops::AttentionInputs& part, int64_t reach) {
        return context.state->attend_to_past(this, part, reach);
      });
    }
    const Sequences& sequences = *context.sequences;
    if (Tensor* weights = context.wanted_weights(heads().site)) {
      *weights = by_window(inputs, [&](const ops::AttentionInputs& part, int64_t reach) {
        return ops::attention_weights(part, sequences, sequences, heads().mask(), reach);
      });
    }
    return context.backend.window_attention(inputs, sequences, heads().mask(), window_);
  }

  // compute(heads, their reach) for the local heads and the others, side by side.
  Tensor by_window(const ops::AttentionInputs& inputs, const auto& compute) const {
    if (window_.heads == inputs.heads) return compute(inputs, window_.reach);
    return at::cat({compute(inputs.of_heads(0, window_.heads), window_.reach),
                    compute(inputs.of_heads(window_.heads, inputs.heads), ops::kNoWindow)},
                   1);
  }

  ops::Window window_;
};

}  // namespace

std::unique_ptr<Attention> make_window_attention(const Scope& scope, const ModelOptions& options,
                                                 Site site, int local_heads) {
  return std::make_unique<WindowAttention>(scope, options, site, local_heads);
}

}  // namespace tolk
