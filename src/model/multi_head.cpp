#include "model/multi_head.h"

#include <cmath>

#include "model/decoding_state.h"

namespace tolk {

Heads::Heads(const ModelOptions& options, Site where)
    : site(where),
      count(std::ssize(heads_at(options, site))),
      key_width(count * options.key_width()),
      value_width(count * options.value_width()),
      scales_scores(options.scale_scores) {}

Tensor Heads::prepare(const Tensor& queries) const {
  return scales_scores ? queries : queries * std::sqrt(queries.size(1) / count);
}

SelfAttention::SelfAttention(const Scope& scope, const ModelOptions& options, Site site)
    : heads_(options, site),
      numbers_(heads_at(options, site)),
      projection_(
          scope / "query_key_value", options, options.d_model,
          (2 * heads_.key_width) + heads_.value_width,
          HeadAxis{site, 0, {options.key_width(), options.key_width(), options.value_width()}}),
      output_(scope / "output", options, heads_.value_width, options.d_model,
              HeadAxis{site, 1, {options.value_width()}}) {}

Tensor SelfAttention::attend(const Tensor& x, const Context& context) const {
  Tensor projected = projection_(x);
  if (context.rope_angles.defined())
    projected = context.backend.rope(projected, context.rope_angles, 2 * heads_.count);
  auto parts =
      projected.split_with_sizes({heads_.key_width, heads_.key_width, heads_.value_width}, 1);
  Tensor bias = context.distance_bias;
  if (bias.defined() && bias.size(0) > heads_.count) {
    bias = bias.index_select(0, index_tensor(numbers_, bias.device()));
  }
  const ops::AttentionInputs inputs{heads_.prepare(parts[0]), std::move(parts[1]),
                                    std::move(parts[2]), heads_.count, std::move(bias)};
  return output_(context.gated(heads_.site, mix(inputs, x, context)));
}

Tensor SelfAttention::mix(const ops::AttentionInputs& inputs, const Tensor& /*x*/,
                          const Context& context) const {
  if (context.state != nullptr) return context.state->attend_to_past(this, inputs);
  return context.attend(heads_.site, inputs, *context.sequences, heads_.mask());
}

CrossAttention::CrossAttention(const Scope& scope, const ModelOptions& options, Site site)
    : heads_(options, site),
      query_(scope / "query", options, options.d_model, heads_.key_width,
             HeadAxis{site, 0, {options.key_width()}}),
      key_value_(scope / "key_value", options, options.d_model,
                 heads_.key_width + heads_.value_width,
                 HeadAxis{site, 0, {options.key_width(), options.value_width()}}),
      output_(scope / "output", options, heads_.value_width, options.d_model,
              HeadAxis{site, 1, {options.value_width()}}) {}

Tensor CrossAttention::attend(const Tensor& x, const Context& context) const {
  return output_(context.gated(heads_.site, mix(heads_.prepare(query_(x)), context)));
}

Tensor CrossAttention::mix(const Tensor& queries, const Context& context) const {
  ops::AttentionInputs inputs{queries, {}, {}, heads_.count};
  if (context.source != nullptr) {
    const auto parts = key_value_(context.source->states)
                           .split_with_sizes({heads_.key_width, heads_.value_width}, 1);
    inputs.keys = parts[0];
    inputs.values = parts[1];
  }
  if (context.state != nullptr) return context.state->attend_to_source(this, inputs);
  return context.attend(heads_.site, inputs, context.source->sequences, ops::Mask::none);
}

}  // namespace tolk
