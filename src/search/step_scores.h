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

  // The token at `uniform`, from [0, 1), in the cumulative distribution of those not banned.
  struct Draw {
    int row;
    Tokens banned;
    double temperature;
    double uniform;
  };

  std::vector<Tokens> joining;   // sources, which each add a row
  std::vector<Tokens> required;  // for each of those, the tokens that its shortlist must have
  Tokens latest;                 // each row's input
  int top = 1;                   // how many of each row's best tokens are wanted
  std::vector<Given> given;      // and these, whatever their rank
  std::vector<Draw> draws;       // by rising row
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
  int64_t top_count() const { return query_.top; }
  ScoredToken top(int row, int64_t rank) const {
    const int64_t at = (row * query_.top) + rank;
    return {token_at(row, scores_.columns[at]), scores_.log_probs[at]};
  }

  // More of a row's best than were asked for, which waits for the device again.
  std::vector<ScoredToken> more_top(int row, int64_t count) const;

  // By its index in the request.
  float given_log_prob(size_t index) const {
    return scores_.log_probs[(logits_.size(0) * query_.top) + index];
  }

  // Nothing if no token is left. A draw that was not in the request waits for the device again.
  std::optional<ScoredToken> sample(const StepRequest::Draw& draw) const;

 private:
  Token token_at(int row, int64_t column) const {
    if (shortlists_.empty()) return static_cast<Token>(column);
    return shortlists_[row][std::min(column, std::ssize(shortlists_[row]) - 1)];
  }
  std::optional<int64_t> column_of(int row, Token token) const;
  ops::TokenQuery::Draw in_columns(const StepRequest::Draw& draw) const;

  const ops::Backend& backend_;
  Tensor logits_;
  std::vector<std::span<const Token>> shortlists_;
  ops::TokenQuery query_;
  ops::TokenScores scores_;
};

}  // namespace tolk
