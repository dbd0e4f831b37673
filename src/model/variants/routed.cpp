#include "model/multi_head.h"
#include "model/variants/variants.h"

namespace tolk {
namespace {

// Mixture-of-Head attention (Jin et al. 2024). A head computes no scores for the tokens that did
// not choose it. It still projects them all, as the others attend to their keys and values.
class RoutedAttention final : public SelfAttention {
 public:
  RoutedAttention(const Scope& scope, const ModelOptions& options, Site site)
      : SelfAttention(scope, options, site),
        shared_(options.shared_heads),
        chosen_(options.routed_heads),
        balance_weight_(options.balance_loss),
        router_(scope / "router", options, options.d_model, options.heads + 2) {}

 private:
  Tensor mix(const ops::AttentionInputs& inputs, const Tensor& x,
             const Context& context) const override {
    const int64_t others = inputs.heads - shared_;
    const auto scores = router_(x).type_as(x).split_with_sizes({shared_, others, 2}, 1);
    const Tensor p = scores[1].softmax(1);  // [tokens, others]
    const Tensor is_chosen = at::zeros_like(p).scatter_(1, std::get<1>(p.topk(chosen_, 1)), 1);
    const Tensor top = p * is_chosen;
    const auto a = (2 * scores[2].softmax(1)).chunk(2, 1);
    const Tensor gates = at::cat(
        {a[0] * shared_ * scores[0].softmax(1), a[1] * chosen_ * top / top.sum(1, true)}, 1);
    if (context.hooks != nullptr && p.requires_grad()) {
      context.hooks->losses.push_back((p.mean(0) * is_chosen.mean(0)).sum() * others *
                                      balance_weight_);
    }
    ops::AttentionInputs routed = inputs;
    routed.routing = at::constant_pad_nd(is_chosen, {shared_, 0}, 1);
    return scale_heads(SelfAttention::mix(routed, x, context), gates);
  }

  int64_t shared_;
  int64_t chosen_;
  double balance_weight_;
  Linear router_;  // scores of the shared heads, of the others, and of the two groups
};

}  // namespace

std::unique_ptr<Attention> make_routed_attention(const Scope& scope, const ModelOptions& options,
                                                 Site site) {
  return std::make_unique<RoutedAttention>(scope, options, site);
}

}  // namespace tolk
