#include "model/decoding_state.h"
#include "model/multi_head.h"
#include "model/variants/variants.h"

namespace tolk {
namespace {

class WindowAttention final : public SelfAttention {
 public:
  WindowAttention(const Scope& scope, const ModelOptions& options, Site site, int local_heads)
      : SelfAttention(scope, options, site),
        window_(options.window),
        local_(std::ranges::count_if(heads_at(options, site),
                                     [&](int head) { return head < local_heads; })) {}

 private:
  Tensor mix(const ops::AttentionInputs& inputs, const Tensor& x,
             const Context& context) const override {
    const int64_t count = inputs.heads;
    if (local_ == 0) return SelfAttention::mix(inputs, x, context);
    const Tensor mixed =
        local_ == count ? mix_locally(inputs, context)
                        : at::cat({mix_locally(inputs.of_heads(0, local_), context),
                                   SelfAttention::mix(inputs.of_heads(local_, count), x, context)},
                                  1);
    if (Tensor* weights = context.wanted_weights(heads().site)) {
      const Tensor local = ops::attention_weights(inputs.of_heads(0, local_), *context.sequences,
                                                  *context.sequences, heads().mask(), window_);
      *weights = local_ == count ? local : at::cat({local, *weights}, 1);
    }
    return mixed;
  }

  Tensor mix_locally(const ops::AttentionInputs& inputs, const Context& context) const {
    if (context.state != nullptr) return context.state->attend_to_past(this, inputs, window_);
    return context.backend.window_attention(inputs, *context.sequences, heads().mask(), window_);
  }

  int64_t window_;
  int64_t local_;
};

}  // namespace

std::unique_ptr<Attention> make_window_attention(const Scope& scope, const ModelOptions& options,
                                                 Site site, int local_heads) {
  return std::make_unique<WindowAttention>(scope, options, site, local_heads);
}

}  // namespace tolk
