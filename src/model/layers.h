#pragma once

#include <memory>

#include "model/attention.h"
#include "model/linear.h"

// Sections 3.1 and 3.3 of the paper.
namespace tolk {

// What passes from one sub-layer to the next, both [tokens, d_model]. After post-norm, as in the
// paper, the two are the same. With pre-norm, the residual is the sum before its norm.
struct Stream {
  Tensor residual;
  Tensor normed;
};

ops::Norm make_norm(const Scope& scope, const ModelOptions& options);

// "Add & Norm": LayerNorm(x + Dropout(Sublayer(x))). With pre-norm this is the norm that precedes
// the next sub-layer, so both placements are one fused operation.
class AddNorm {
 public:
  AddNorm(const Scope& scope, const ModelOptions& options)
      : weights_(make_norm(scope, options)), placement_(options.norm) {}

  Stream operator()(const Stream& x, const Tensor& sublayer_output, const Context& context) const;

 private:
  ops::Norm weights_;
  NormPlacement placement_;
};

// FFN(x) = max(0, x W₁ + b₁) W₂ + b₂
class FeedForward {
 public:
  FeedForward(const Scope& scope, const ModelOptions& options);

  Tensor operator()(const Tensor& x) const;

 private:
  Linear inner_;
  Linear outer_;
  ops::Activation activation_;
  std::optional<Linear> multiplier_;  // of the activations, in a gated layer
};

class EncoderLayer {
 public:
  static constexpr ops::Mask kMask = ops::Mask::none;

  EncoderLayer(const Scope& scope, const ModelOptions& options, int layer);

  Stream operator()(Stream x, const Context& context) const;

 private:
  std::unique_ptr<Attention> self_attention_;
  AddNorm after_self_attention_;
  FeedForward feed_forward_;
  AddNorm after_feed_forward_;
};

class DecoderLayer {
 public:
  static constexpr ops::Mask kMask = ops::Mask::causal;

  DecoderLayer(const Scope& scope, const ModelOptions& options, int layer);

  Stream operator()(Stream x, const Context& context) const;

 private:
  std::unique_ptr<Attention> self_attention_;
  AddNorm after_self_attention_;
  std::unique_ptr<Attention> cross_attention_;
  AddNorm after_cross_attention_;
  FeedForward feed_forward_;
  AddNorm after_feed_forward_;
};

}  // namespace tolk
