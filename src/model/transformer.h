#pragma once

#include <vector>

#include "model/stack.h"

namespace tolk {

enum class Mode { training, inference };  // dropout is on in training

// The model of "Attention Is All You Need" (Vaswani et al. 2017), figure 1.
class Transformer {
 public:
  Transformer(const ModelOptions& options, Vocabularies vocabulary, const WeightSource& weights,
              const ops::BackendOptions& backend = {});

  Encoded encode(const TokenBatch& source, Mode mode, Hooks* hooks = nullptr) const;

  // All positions at once, from the targets shifted right. Returns [target tokens, d_model].
  Tensor decode(const TokenBatch& shifted_target, const Encoded& source, Mode mode,
                Hooks* hooks = nullptr) const;

  // One more token for each row of `state`, which first gets a new row for each sentence of
  // `joining`, if any. Returns [rows, d_model].
  Tensor decode_step(const Tensor& tokens, const Encoded* joining, DecodingState& state,
                     Hooks* hooks = nullptr) const;

  // From the decoder's output to [tokens, vocabulary].
  Tensor logits(const Tensor& states) const;

  const ModelOptions& options() const { return options_; }
  const SpecialTokens& special_tokens() const { return special_tokens_; }
  const ops::Backend& backend() const { return *backend_; }
  at::Device device() const { return backend_->device(); }

  // The rest is for a trainable model.
  ops::Loss loss(const Tensor& states, const Tensor& labels, const ops::LossOptions& options) const;
  const std::vector<Parameter>& parameters() const { return parameters_; }
  // Views of the parameters, outside autograd.
  NamedTensors weights() const;

 private:
  Scope root(const WeightSource& weights) { return {weights, parameters_, *backend_, arena_}; }
  Context context_for(const Sequences& sequences, Mode mode, Hooks* hooks) const;
  ops::SharedWeights embedding_table(const Scope& scope, int64_t size, bool tied) const;

  ModelOptions options_;
  SpecialTokens special_tokens_;
  std::vector<Parameter> parameters_;
  ops::SharedBackend backend_;
  ops::WeightArena arena_;
  ops::SharedWeights output_;  // [vocabulary, d_model]
  Tensor output_bias_;         // the paper has none
  Stack<EncoderLayer> encoder_;
  Stack<DecoderLayer> decoder_;
};

}  // namespace tolk
