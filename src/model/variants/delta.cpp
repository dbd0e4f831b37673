#include "model/decoding_state.h"
#include "model/multi_head.h"
#include "model/variants/variants.h"

namespace tolk {
namespace {

// Kimi Delta Attention (Kimi Linear, 2025). The past is a state of constant size.
class DeltaAttention final : public Attention {
 public:
  DeltaAttention(const Scope& scope, const ModelOptions& options, Site site)
      : heads_(options, site),
        width_((2 * heads_.key_width) + heads_.value_width),
        projection_(scope / "query_key_value", options, options.d_model, width_),
        taps_(scope.add("convolution", {width_, kTaps}, Role::table)),
        strength_(scope / "strength", options, options.d_model, heads_.count),
        decay_down_(scope / "decay_down", options, options.d_model, options.key_width()),
        decay_up_(scope / "decay_up", options, options.key_width(), heads_.key_width),
        log_rates_(scope.add("log_rates", {heads_.count}, Role::bias)),
        gate_down_(scope / "gate_down", options, options.d_model, options.value_width()),
        gate_up_(scope / "gate_up", options, options.value_width(), heads_.value_width),
        norm_{.gain = scope.add("gain", {options.value_width()}, Role::gain),
              .style = {NormKind::rms}},
        output_(scope / "output", options, heads_.value_width, options.d_model) {}

  Tensor attend(const Tensor& x, const Context& context) const override {
    const auto parts =
        at::silu(convolve(projection_(x), context))
            .split_with_sizes({heads_.key_width, heads_.key_width, heads_.value_width}, 1);
    const Tensor forgetting = at::softplus(decay_up_(decay_down_(x)).type_as(x) + kDecayShift);
    const ops::DeltaInputs inputs{unit(parts[0]), unit(parts[1]), parts[2],
                                  scale_heads(forgetting, -log_rates_.exp().unsqueeze(0)),
                                  strength_(x).sigmoid()};
    const Tensor normed = norm_(by_head(mix(inputs, context))).flatten(1);
    return output_(context.gated(heads_.site, normed * gate_up_(gate_down_(x)).sigmoid()));
  }

 private:
  static constexpr int64_t kTaps = 4;
  // Added to the bias, so that a new layer keeps 95% of its state at each token and not half.
  static constexpr double kDecayShift = -3;

  Tensor by_head(const Tensor& x) const { return x.unflatten(1, {heads_.count, -1}); }

  Tensor unit(const Tensor& x) const {
    return scale_heads(x, (by_head(x).square().sum(2) + 1e-6).rsqrt());
  }

  // Tap j weighs the token j positions back.
  Tensor convolve(const Tensor& x, const Context& context) const {
    const auto taps = taps_.t().contiguous().unbind();
    Tensor y = x * taps[0];
    if (context.state != nullptr) {
      Tensor& earlier = context.state->carried(&taps_, {kTaps - 1, width_});
      for (int64_t j = 1; j < kTaps; ++j) y.addcmul_(earlier.select(1, j - 1), taps[j]);
      earlier = at::cat({x.unsqueeze(1), earlier.slice(1, 0, -1)}, 1);
      return y;
    }
    for (int64_t j = 1; j < kTaps; ++j) {
      y = y + (x.roll(j, 0) * (context.positions >= j).unsqueeze(1) * taps[j]);
    }
    return y;
  }

  Tensor mix(const ops::DeltaInputs& inputs, const Context& context) const {
    if (context.state != nullptr) {
      const int64_t h = heads_.count;
      return ops::delta_step(
          inputs, context.state->carried(this, {h, heads_.key_width / h, heads_.value_width / h}));
    }
    if (Tensor* weights = context.wanted_weights(heads_.site)) *weights = shares(inputs, context);
    return context.backend.delta_rule(inputs, *context.sequences);
  }

  // An output is a signed sum of the values so far. Each value's share of it stands in for a
  // weight.
  Tensor shares(ops::DeltaInputs inputs, const Context& context) const {
    const Sequences& sequences = *context.sequences;
    inputs.values = at::one_hot(context.positions, sequences.longest())
                        .to(inputs.values.options())
                        .repeat({1, heads_.count});
    const Tensor sizes = by_head(context.backend.delta_rule(inputs, sequences)).abs();
    return sequences.pad((sizes / sizes.sum(2, true).clamp_min(1e-30)).flatten(1))
        .unflatten(2, {heads_.count, -1})
        .transpose(1, 2);
  }

  Heads heads_;
  int64_t width_;
  Linear projection_;
  Tensor taps_;
  Linear strength_;
  Linear decay_down_;
  Linear decay_up_;
  Tensor log_rates_;
  Linear gate_down_;
  Linear gate_up_;
  ops::Norm norm_;
  Linear output_;
};

}  // namespace

std::unique_ptr<Attention> make_delta_attention(const Scope& scope, const ModelOptions& options,
                                                Site site) {
  return std::make_unique<DeltaAttention>(scope, options, site);
}

}  // namespace tolk
