#include "model/transformer.h"

#include "model/decoding_state.h"

namespace tolk {

Transformer::Transformer(const ModelOptions& options, VocabularySizes vocabulary,
                         const WeightSource& weights)
    : options_(options),
      output_(Scope(weights, parameters_)
                  .add("output", {vocabulary.target, options.d_model}, Role::embedding)),
      encoder_(Scope(weights, parameters_) / "encoder", options, options.encoder_layers,
               embedding_table(Scope(weights, parameters_) / "encoder", vocabulary.source,
                               options.tied_embeddings == Tying::all)),
      decoder_(Scope(weights, parameters_) / "decoder", options, options.decoder_layers,
               embedding_table(Scope(weights, parameters_) / "decoder", vocabulary.target,
                               options.tied_embeddings != Tying::none)) {}

Encoded Transformer::encode(const TokenBatch& source, Mode mode) const {
  const Context context = context_for(source.sequences, mode);
  return {encoder_(source.tokens, source.sequences.positions(), context), source.sequences};
}

Tensor Transformer::decode(const TokenBatch& shifted_target, const Encoded& source,
                           Mode mode) const {
  Context context = context_for(shifted_target.sequences, mode);
  context.source = &source;
  return decoder_(shifted_target.tokens, shifted_target.sequences.positions(), context);
}

Tensor Transformer::decode_step(const Tensor& tokens, const Encoded* joining,
                                DecodingState& state) const {
  const Tensor positions =
      state.begin_step(joining != nullptr ? &joining->sequences : nullptr, device());
  return decoder_(tokens, positions, {.source = joining, .state = &state});
}

Tensor Transformer::logits(const Tensor& states) const {
  return ops::linear(states, output_, at::zeros({output_.size(0)}, output_.options()),
                     ops::Activation::none);
}

ops::Loss Transformer::loss(const Tensor& states, const Tensor& labels,
                            const ops::LossOptions& options) const {
  return ops::output_loss(states, output_, labels, options);
}

double Transformer::count_weights() const {
  int64_t count = 0;
  for (const Parameter& parameter : parameters_) count += parameter.value.numel();
  return static_cast<double>(count);
}

NamedTensors Transformer::weights() const {
  NamedTensors weights;
  for (const Parameter& parameter : parameters_) weights[parameter.name] = parameter.value.detach();
  return weights;
}

Context Transformer::context_for(const Sequences& sequences, Mode mode) const {
  if (mode == Mode::inference) return {.sequences = &sequences};
  return {
      .dropout = options_.dropout, .word_dropout = options_.word_dropout, .sequences = &sequences};
}

Tensor Transformer::embedding_table(const Scope& scope, int64_t size, bool tied) const {
  return tied ? output_ : scope.add("embedding", {size, options_.d_model}, Role::embedding);
}

}  // namespace tolk
