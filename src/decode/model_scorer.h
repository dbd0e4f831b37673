#pragma once

#include "decode/beam_search.h"
#include "model/decoding_state.h"
#include "model/transformer.h"

namespace tolk {

// A Transformer and its cache, as the search sees them.
class ModelScorer final : public Scorer {
 public:
  explicit ModelScorer(const Transformer& model) : model_(model) {}

  Tensor step(std::span<const Tokens> joining, const Tokens& latest) override;
  void select(std::span<const int> parents) override { state_.select(parents); }
  int max_length() const override { return model_.options().max_positions - 1; }

 private:
  const Transformer& model_;
  DecodingState state_;
};

}  // namespace tolk
