#pragma once

#include "model/decoding_state.h"
#include "model/packing.h"
#include "search/scorer.h"

namespace tolk {

// One model, or several with the same subwords, whose probabilities are averaged.
struct Ensemble {
  std::vector<std::shared_ptr<const Transformer>> models;
  HeadGates gates{};
  // If there is one, a search chooses only among the tokens that it gives for the source.
  std::function<Tokens(const Tokens&)> shortlist{};

  at::Device device() const { return models.front()->device(); }
  // The most tokens of a sentence, besides BOS or EOS.
  int max_length() const;
  // For the tokens of each target and its EOS: [tokens, vocabulary].
  Tensor logits_along(const TokenSpans& sources, const TokenSpans& targets) const;
};

// An ensemble and its KV caches, as a search sees them.
class EnsembleScorer final : public Scorer {
 public:
  explicit EnsembleScorer(const Ensemble& ensemble)
      : ensemble_(ensemble), hooks_{ensemble.gates}, states_(ensemble.models.size()) {}

  StepScores step(const StepRequest& request) override;
  void select(std::span<const int> parents) override;

  SpecialTokens special_tokens() const override {
    return ensemble_.models.front()->special_tokens();
  }
  int max_length() const override { return ensemble_.max_length(); }
  double bytes_for(size_t rows, size_t source_length, size_t target_length) const override;

 private:
  // A sentence's own, so that its translation does not depend on the batch.
  struct Shortlisted {
    Tokens tokens;                     // in rising order
    std::vector<OutputLayer> outputs;  // of each model
  };

  void shortlist(const Tokens& source, const Tokens& required);
  Tensor shortlisted_logits(size_t model, const Tensor& states) const;

  const Ensemble& ensemble_;
  Hooks hooks_;
  std::vector<DecodingState> states_;
  std::vector<std::shared_ptr<const Shortlisted>> shortlists_;  // of each row, or none
};

}  // namespace tolk
