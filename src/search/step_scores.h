#pragma once

#include <optional>

#include "config/tokens.h"
#include "ops/backend.h"

namespace tolk {

// All that the searches of a batch need of one decoder step. Asking ahead lets a device answer
// with a few numbers, and not with its logits.
struct StepRequest {
  struct Given {
    int row;
    Token token;
  };

  std::vector<Tokens> joining;   // sources, which each add a row
  std::vector<Tokens> required;  // for each of those, the tokens that it may be given
  Tokens latest;                 // each row's input
  int top = 1;                   // how many of each row's best tokens are wanted
  std::vector<Given> given;      // and these, whatever their rank
};

struct ScoredToken {
  Token token;
  float log_prob;
};

// The answer: what the model says of each row's next token.
class StepScores {
 public:
  // `logits` is [rows, vocabulary]. With shortlists, a row's columns are the tokens of its own, in
  // rising order, and then minus infinity.
  StepScores(const ops::Backend& backend, Tensor logits, const StepRequest& request,
             std::vector<std::span<const Token>> shortlists = {});

  // Fewer than were asked for if the vocabulary is smaller.
  int64_t top_count() const { return top_count_; }
  ScoredToken top(int row, int64_t rank) const {
    const int64_t at = (row * top_count_) + rank;
    return {token_at(row, top_columns_[at]), top_log_probs_[at]};
  }

  // By its index in the request.
  float given_log_prob(size_t index) const { return given_log_probs_[index]; }

  // The token at `uniform`, from [0, 1), in the cumulative distribution of those that are not
  // banned. Nothing if none is left.
  std::optional<ScoredToken> sample(int row, double temperature, std::span<const Token> banned,
                                    double uniform);

 private:
  void score_given(std::span<const StepRequest::Given> given);

  Token token_at(int row, int64_t column) const {
    if (shortlists_.empty()) return static_cast<Token>(column);
    return shortlists_[row][std::min(column, std::ssize(shortlists_[row]) - 1)];
  }
  std::optional<int64_t> column_of(int row, Token token) const;

  Tensor logits_;
  std::vector<std::span<const Token>> shortlists_;
  int64_t top_count_;
  ops::TopTokens top_;
  const int64_t* top_columns_;
  const float* top_log_probs_;
  std::vector<float> given_log_probs_;
};

}  // namespace tolk
