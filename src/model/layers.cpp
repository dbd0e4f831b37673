#include "model/layers.h"

namespace tolk {
namespace {

ops::Activation activation_of(Nonlinearity nonlinearity) {
  switch (nonlinearity) {
    case Nonlinearity::relu:
      return ops::Activation::relu;
    case Nonlinearity::swish:
      return ops::Activation::swish;
    case Nonlinearity::gelu_tanh:
      return ops::Activation::gelu_tanh;
  }
  TORCH_CHECK(false, "unknown activation");
}

}  // namespace

ops::Norm make_norm(const Scope& scope, const ModelOptions& options) {
  return {.gain = scope.add("gain", {options.d_model}, Role::gain),
          .bias = options.biases ? scope.add("bias", {options.d_model}, Role::bias) : Tensor(),
          .style = {options.norm_kind, options.norm_epsilon}};
}

Stream AddNorm::operator()(const Stream& x, const Tensor& sublayer_output,
                           const Context& context) const {
  auto [sum, normed] =
      context.backend.add_norm(x.residual, sublayer_output, context.dropout, weights_);
  if (placement_ == NormPlacement::post) sum = normed;
  return {.residual = std::move(sum), .normed = std::move(normed)};
}

FeedForward::FeedForward(const Scope& scope, const ModelOptions& options)
    : inner_(scope / "inner", options, options.d_model, options.d_ff),
      outer_(scope / "outer", options, options.d_ff, options.d_model),
      activation_(activation_of(options.activation)) {
  if (options.gated_feed_forward) {
    multiplier_.emplace(scope / "multiplier", options, options.d_model, options.d_ff);
  }
}

Tensor FeedForward::operator()(const Tensor& x) const {
  Tensor hidden = inner_(x, activation_);
  if (multiplier_) hidden = hidden * (*multiplier_)(x);
  return outer_(hidden);
}

EncoderLayer::EncoderLayer(const Scope& scope, const ModelOptions& options, int layer)
    : self_attention_(make_attention(scope / "self_attention", options, {Place::encoder, layer})),
      after_self_attention_(scope / "after_self_attention", options),
      feed_forward_(scope / "feed_forward", options),
      after_feed_forward_(scope / "after_feed_forward", options) {}

Stream EncoderLayer::operator()(Stream x, const Context& context) const {
  x = after_self_attention_(x, self_attention_->attend(x.normed, context), context);
  return after_feed_forward_(x, feed_forward_(x.normed), context);
}

DecoderLayer::DecoderLayer(const Scope& scope, const ModelOptions& options, int layer)
    : self_attention_(make_attention(scope / "self_attention", options, {Place::decoder, layer})),
      after_self_attention_(scope / "after_self_attention", options),
      cross_attention_(make_attention(scope / "cross_attention", options, {Place::cross, layer})),
      after_cross_attention_(scope / "after_cross_attention", options),
      feed_forward_(scope / "feed_forward", options),
      after_feed_forward_(scope / "after_feed_forward", options) {}

Stream DecoderLayer::operator()(Stream x, const Context& context) const {
  x = after_self_attention_(x, self_attention_->attend(x.normed, context), context);
  x = after_cross_attention_(x, cross_attention_->attend(x.normed, context), context);
  return after_feed_forward_(x, feed_forward_(x.normed), context);
}

}  // namespace tolk
