#pragma once

#include <vector>

#include "model/stack.h"
#include "ops/output_loss.h"

namespace tolk {

enum class Mode { training, inference };  // dropout is on in training

// The model of "Attention Is All You Need" (Vaswani et al. 2017), figure 1.
class Transformer {
 public:
  Transformer(const ModelOptions& options, VocabularySizes vocabulary, const WeightSource& weights);

  Encoded encode(const TokenBatch& source, Mode mode) const;

  // All positions at once, from the targets shifted right. Returns [target tokens, d_model].
  Tensor decode(const TokenBatch& shifted_target, const Encoded& source, Mode mode) const;

  // One more token for each row of `state`, which first gets a new row for each sentence of
  // `joining`, if any. Returns [rows, d_model].
  Tensor decode_step(const Tensor& tokens, const Encoded* joining, DecodingState& state) const;

  // Both take the decoder's output.
  Tensor logits(const Tensor& states) const;  // [tokens, vocabulary]
  ops::Loss loss(const Tensor& states, const Tensor& labels, const ops::LossOptions& options) const;

  const ModelOptions& options() const { return options_; }
  at::Device device() const { return output_.device(); }
  const std::vector<Parameter>& parameters() const { return parameters_; }
  double count_weights() const;
  // Views of the parameters, outside autograd.
  NamedTensors weights() const;

 private:
  Context context_for(const Sequences& sequences, Mode mode) const;
  Tensor embedding_table(const Scope& scope, int64_t size, bool tied) const;

  ModelOptions options_;
  std::vector<Parameter> parameters_;
  Tensor output_;  // [vocabulary, d_model]
  Stack<EncoderLayer> encoder_;
  Stack<DecoderLayer> decoder_;
};

}  // namespace tolk
