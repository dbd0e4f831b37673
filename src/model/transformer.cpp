#include "model/transformer.h"

#include "model/decoding_state.h"

namespace tolk {

Transformer::Transformer(const ModelOptions& options, Vocabularies vocabulary,
                         const WeightSource& weights, const ops::BackendOptions& backend)
    : options_(options),
      special_tokens_(vocabulary.special),
      backend_(ops::make_backend(backend)),
      output_(root(weights).add_matrix("output", {vocabulary.target_size, options.d_model},
                                       Role::embedding)),
      output_bias_(options.output_bias
                       ? root(weights).add("output_bias", {vocabulary.target_size}, Role::bias)
                       : Tensor()),
      encoder_(root(weights) / "encoder", options, options.encoder_layers,
               embedding_table(root(weights) / "encoder", vocabulary.source_size,
                               options.tied_embeddings == Tying::all)),
      decoder_(root(weights) / "decoder", options, options.decoder_layers,
               embedding_table(root(weights) / "decoder", vocabulary.target_size,
                               options.tied_embeddings != Tying::none)) {}

Encoded Transformer::encode(const TokenBatch& source, Mode mode, Hooks* hooks) const {
  return {encoder_(source.tokens, context_for(source.sequences, mode, hooks)), source.sequences};
}

Tensor Transformer::decode(const TokenBatch& shifted_target, const Encoded& source, Mode mode,
                           Hooks* hooks) const {
  Context context = context_for(shifted_target.sequences, mode, hooks);
  context.source = &source;
  return decoder_(shifted_target.tokens, context);
}

Tensor Transformer::decode_step(const Tensor& tokens, const Encoded* joining, DecodingState& state,
                                Hooks* hooks) const {
  const Tensor positions =
      state.begin_step(joining != nullptr ? &joining->sequences : nullptr, *backend_);
  return decoder_(tokens, {.backend = *backend_,
                           .positions = positions,
                           .source = joining,
                           .state = &state,
                           .hooks = hooks});
}

Tensor Transformer::logits(const Tensor& states) const {
  return output_->multiply(states, output_bias_, ops::Activation::none);
}

ops::Loss Transformer::loss(const Tensor& states, const Tensor& labels,
                            const ops::LossOptions& options) const {
  if (!output_bias_.defined())
    return backend_->output_loss(states, output_->plain(), labels, options);
  // A bias is the weight of an input that is always 1.
  return backend_->output_loss(at::constant_pad_nd(states, {0, 1}, 1),
                               at::cat({output_->plain(), output_bias_.unsqueeze(1)}, 1), labels,
                               options);
}

NamedTensors Transformer::weights() const {
  NamedTensors weights;
  for (const Parameter& parameter : parameters_) weights[parameter.name] = parameter.value.detach();
  return weights;
}

Context Transformer::context_for(const Sequences& sequences, Mode mode, Hooks* hooks) const {
  const bool drops = mode == Mode::training;
  return {.backend = *backend_,
          .dropout = drops ? options_.dropout : 0,
          .word_dropout = drops ? options_.word_dropout : 0,
          .positions = sequences.positions(),
          .sequences = &sequences,
          .hooks = hooks};
}

ops::SharedWeights Transformer::embedding_table(const Scope& scope, int64_t size, bool tied) const {
  return tied ? output_ : scope.add_matrix("embedding", {size, options_.d_model}, Role::embedding);
}

}  // namespace tolk
