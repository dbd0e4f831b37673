#pragma once

#include "model/stack.h"

namespace tolk {

enum class Mode { training, inference };  // dropout is on in training

// The last linear layer.
struct OutputLayer {
  ops::SharedWeights weights;  // [vocabulary, d_model]
  Tensor bias;                 // the paper has none

  // From the decoder's output to [tokens, vocabulary].
  Tensor operator()(const Tensor& states) const {
    return weights->multiply(states, bias, ops::Activation::none);
  }
  // The layer that gives the logits of just these tokens.
  OutputLayer only(const Tensor& tokens) const {
    return {weights->only(tokens), bias.defined() ? bias.index_select(0, tokens) : bias};
  }
};

// The part of the output layer that a step of a sampled softmax trains.
struct OutputSample {
  Tensor tokens;       // [count], with all of the labels
  Tensor corrections;  // [count], added to their logits
  Tensor places;       // [vocabulary]: where in `tokens` each of them is
};

// The model of "Attention Is All You Need" (Vaswani et al. 2017), figure 1.
class Transformer {
 public:
  // Allocates nothing. Counting, pruning, quantising and converting all read this list.
  static ParameterSpecs list_parameters(const ModelOptions& options,
                                        const Vocabularies& vocabularies);

  Transformer(const ModelOptions& options, const Vocabularies& vocabularies,
              const WeightSource& weights, const ops::BackendOptions& backend = {});

  Encoded encode(const TokenBatch& source, Mode mode, Hooks* hooks = nullptr) const;

  // All positions at once, from the targets shifted right. Returns [target tokens, d_model].
  Tensor decode(const TokenBatch& shifted_target, const Encoded& source, Mode mode,
                Hooks* hooks = nullptr) const;

  // One more token for each row of `state`, which first gets a new row for each sentence of
  // `joining`, if any. Returns [rows, d_model].
  Tensor decode_step(const Tensor& tokens, const Encoded* joining, DecodingState& state,
                     Hooks* hooks = nullptr) const;

  const OutputLayer& output() const { return layers_.output; }
  Tensor logits(const Tensor& states) const { return layers_.output(states); }

  const ModelOptions& options() const { return options_; }
  const Vocabularies& vocabularies() const { return vocabularies_; }
  const SpecialTokens& special_tokens() const { return vocabularies_.special; }
  const ops::Backend& backend() const { return *backend_; }
  at::Device device() const { return backend_->device(); }

  // The rest is for trainable storage.
  ops::Loss loss(const Tensor& states, const Tensor& labels, const ops::LossOptions& options,
                 const OutputSample* sample = nullptr) const;
  const Parameters& parameters() const { return parameters_; }
  Parameters& parameters() { return parameters_; }
  // Views of the parameters, outside autograd.
  NamedTensors weights() const { return parameters_.views_of(parameters_.flat_values()); }
  // Shares the weights, and has gradients of its own, so that both can take passes at once.
  Transformer replica() const { return {*this, parameters_.replica(*backend_)}; }

 private:
  Transformer(const Transformer& original, Parameters parameters);

  struct Layers {
    Layers(const Scope& scope, const ModelOptions& options, const Vocabularies& vocabularies);

    OutputLayer output;
    ops::SharedWeights source_table;
    Stack<EncoderLayer> encoder;
    Stack<DecoderLayer> decoder;
  };

  Context context_for(const Sequences& sequences, Mode mode, Hooks* hooks,
                      const ops::RowsInBatch* rows) const;

  ModelOptions options_;
  Vocabularies vocabularies_;
  ops::SharedBackend backend_;
  Parameters parameters_;
  Layers layers_;
};

}  // namespace tolk
