#pragma once

#include "config/tokens.h"
#include "ops/backend.h"

namespace tolk {

// What the model says of each row's next token.
class StepScores {
 public:
  // `logits` is [rows, vocabulary].
  StepScores(const ops::Backend& backend, Tensor logits, int64_t to_rank)
      : logits_(std::move(logits)),
        ranked_(std::min(to_rank, logits_.size(1))),
        top_(backend.top_tokens(logits_, ranked_)),
        tokens_(top_.tokens.const_data_ptr<int64_t>()),
        log_probs_(top_.log_probs.const_data_ptr<float>()) {}

  int64_t ranked() const { return ranked_; }
  Token token_at(int row, int64_t rank) const {
    return static_cast<Token>(tokens_[(row * ranked_) + rank]);
  }
  float log_prob_at(int row, int64_t rank) const { return log_probs_[(row * ranked_) + rank]; }

  // These two fetch all logits from a GPU, which most steps have no need of.
  std::span<const float> logits(int row) {
    logits_ = logits_.cpu();
    return {logits_.const_data_ptr<float>() + (row * logits_.stride(0)),
            static_cast<size_t>(logits_.size(1))};
  }
  float log_prob(int row, Token token) {
    const auto all = logits(row);
    return log_prob_at(row, 0) + (all[token] - all[token_at(row, 0)]);
  }

 private:
  Tensor logits_;
  int64_t ranked_;
  ops::TopTokens top_;
  const int64_t* tokens_;
  const float* log_probs_;
};

}  // namespace tolk
