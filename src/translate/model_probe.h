#pragma once

#include <mutex>

#include "search/ensemble.h"
#include "text/tokenizers.h"

namespace tolk {

// Best first.
struct StandInWords {
  std::vector<std::string> names;
  std::vector<std::string> numbers;
};

// Finds out what differs from model to model, when it is first needed, by translating made-up
// sentences. It needs no data, and so works for an imported model as for one that tolk trained.
class ModelProbe {
 public:
  ModelProbe(std::shared_ptr<const Transformer> model, Tokenizers tokenizers,
             const ModelConfig& config);

  const Transformer& model() const { return *alone_.models.front(); }
  bool is_language_tag(Token token) const {
    return !tokenizers_.source().leading_language_tag(tokenizers_.source().piece(token)).empty();
  }
  // Words that the model copies.
  const StandInWords& stand_ins() const;
  // For the cross-attention layers that align well, how much each head counts: [2, heads], at the
  // step that writes a token and at the one that reads it (Chen et al. 2020).
  const std::map<Site, Tensor>& alignment_heads() const;

 private:
  // Of frequent words, the same each time.
  std::vector<Tokens> made_up_sentences(size_t count) const;
  std::vector<Tokens> translate_greedily(const std::vector<Tokens>& sources) const;
  std::vector<std::string> rank_by_copying(std::vector<std::string> words) const;
  // [target tokens, source tokens]: 1 where a target token clearly depends on one source word.
  Tensor find_dependence(const Tokens& source, const Tokens& target, const Tokens& others) const;
  std::map<Site, Tensor> weigh_heads() const;

  Ensemble alone_;
  Tokenizers tokenizers_;
  Tokens language_tag_;  // if the model needs one
  mutable std::once_flag has_stand_ins_;
  mutable std::once_flag has_heads_;
  mutable StandInWords stand_ins_;
  mutable std::map<Site, Tensor> heads_;
};

}  // namespace tolk
