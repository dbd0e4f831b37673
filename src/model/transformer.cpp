#include "model/transformer.h"

#include "model/decoding_state.h"
#include "model/prompt.h"

namespace tolk {

namespace {

ops::SharedWeights embedding_table(const Scope& scope, const ModelOptions& options, int64_t size) {
  return scope.add_matrix("embedding", {size, options.d_model}, Role::embedding);
}

}  // namespace

Transformer::Layers::Layers(const Scope& scope, const ModelOptions& options,
                            const Vocabularies& vocabularies)
    : output{
          scope.add_matrix("output", {vocabularies.target_size, options.d_model}, Role::embedding),
          options.output_bias ? scope.add("output_bias", {vocabularies.target_size}, Role::bias)
                              : Tensor()},
      source_table(options.tied_embeddings == Tying::all
                       ? output.weights
                       : embedding_table(scope / "encoder", options, vocabularies.source_size)),
      encoder(scope / "encoder", options, options.encoder_layers, source_table),
      decoder(scope / "decoder", options, options.decoder_layers, [&] {
        if (options.shares_inputs()) return source_table;
        if (options.tied_embeddings == Tying::target) return output.weights;
        return embedding_table(scope / "decoder", options, vocabularies.target_size);
      }()) {}

ParameterSpecs Transformer::list_parameters(const ModelOptions& options,
                                            const Vocabularies& vocabularies) {
  ParameterSpecs specs;
  const Layers declared(Scope{specs}, options, vocabularies);
  return specs;
}

Transformer::Transformer(const ModelOptions& options, const Vocabularies& vocabularies,
                         const WeightSource& weights, const ops::BackendOptions& backend)
    : options_(options),
      vocabularies_(vocabularies),
      backend_(ops::make_backend(backend)),
      parameters_(list_parameters(options, vocabularies), weights, *backend_),
      layers_(Scope(parameters_, *backend_), options, vocabularies) {
  TORCH_CHECK(options.prompt.empty() == vocabularies.prompt.empty(), "the prompt has no tokens");
}

Transformer::Transformer(const Transformer& original, Parameters parameters)
    : options_(original.options_),
      vocabularies_(original.vocabularies_),
      backend_(original.backend_),
      parameters_(std::move(parameters)),
      layers_(Scope(parameters_, *backend_), options_, vocabularies_) {}

Encoded Transformer::encode(const TokenBatch& source, Mode mode, Hooks* hooks) const {
  const auto* rows = hooks != nullptr ? hooks->source_rows : nullptr;
  const auto run = [&](const TokenBatch& input, const ops::RowsInBatch* in_batch) {
    return Encoded{
        layers_.encoder(input.tokens, context_for(input.sequences, mode, hooks, in_batch)),
        input.sequences};
  };
  if (vocabularies_.prompt.empty()) return run(source, rows);
  const Prompted prompted(vocabularies_.prompt, source, rows);
  Encoded encoded = run(prompted.batch, prompted.rows ? &*prompted.rows : nullptr);
  hide_prompt(vocabularies_.prompt, Place::encoder, hooks);
  return encoded;
}

Tensor Transformer::decode(const TokenBatch& shifted_target, const Encoded& source, Mode mode,
                           Hooks* hooks) const {
  const auto* rows = hooks != nullptr ? hooks->target_rows : nullptr;
  Context context = context_for(shifted_target.sequences, mode, hooks, rows);
  context.source = &source;
  Tensor states = layers_.decoder(shifted_target.tokens, context);
  hide_prompt(vocabularies_.prompt, Place::cross, hooks);
  return states;
}

Tensor Transformer::decode_step(const Tensor& tokens, const Encoded* joining, DecodingState& state,
                                Hooks* hooks) const {
  const Tensor positions =
      state.begin_step(joining != nullptr ? &joining->sequences : nullptr, *backend_);
  return layers_.decoder(tokens, {.backend = *backend_,
                                  .positions = positions,
                                  .source = joining,
                                  .state = &state,
                                  .hooks = hooks});
}

ops::Loss Transformer::loss(const Tensor& states, const Tensor& labels,
                            const ops::LossOptions& options, const OutputSample* sample) const {
  Tensor weight = layers_.output.weights->plain();
  Tensor bias = layers_.output.bias;
  Tensor columns = labels;
  if (sample != nullptr) {
    weight = layers_.output.weights->rows(sample->tokens);
    bias = bias.defined() ? bias.index_select(0, sample->tokens) + sample->corrections
                          : sample->corrections;
    columns = sample->places.index_select(0, labels);
  }
  if (!bias.defined()) return backend_->output_loss(states, weight, columns, options);
  // A bias is the weight of an input that is always 1.
  return backend_->output_loss(at::constant_pad_nd(states, {0, 1}, 1),
                               at::cat({weight, bias.unsqueeze(1)}, 1), columns, options);
}

Context Transformer::context_for(const Sequences& sequences, Mode mode, Hooks* hooks,
                                 const ops::RowsInBatch* rows) const {
  const bool drops = mode == Mode::training;
  return {.backend = *backend_,
          .dropout = {drops ? options_.dropout : 0, rows},
          .word_dropout = {drops ? options_.word_dropout : 0, rows},
          .positions = sequences.positions(),
          .sequences = &sequences,
          .hooks = hooks};
}

}  // namespace tolk
