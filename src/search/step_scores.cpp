#include "search/step_scores.h"

#include <cmath>

namespace tolk {

StepScores::StepScores(const ops::Backend& backend, Tensor logits, const StepRequest& request,
                       std::vector<std::span<const Token>> shortlists)
    : backend_(backend),
      logits_(std::move(logits)),
      shortlists_(std::move(shortlists)),
      query_{.top = std::min<int64_t>(request.top, logits_.size(1))} {
  for (const auto& [row, token] : request.given) {
    query_.given.push_back({row, column_of(row, token).value()});
  }
  for (const StepRequest::Draw& draw : request.draws) query_.draws.push_back(in_columns(draw));
  scores_ = backend.score_tokens(logits_, query_);
}

std::optional<int64_t> StepScores::column_of(int row, Token token) const {
  if (shortlists_.empty()) return token;
  const auto found = std::ranges::equal_range(shortlists_[row], token);
  return found.empty() ? std::nullopt : std::optional(found.begin() - shortlists_[row].begin());
}

ops::TokenQuery::Draw StepScores::in_columns(const StepRequest::Draw& draw) const {
  std::vector<int64_t> banned;
  for (const Token token : draw.banned) {
    if (const auto column = column_of(draw.row, token)) banned.push_back(*column);
  }
  return {draw.row, std::move(banned), draw.temperature, draw.uniform};
}

std::optional<ScoredToken> StepScores::sample(const StepRequest::Draw& draw) const {
  ops::TokenQuery::Draw wanted = in_columns(draw);
  const auto& asked = query_.draws;
  const auto of_row = std::ranges::equal_range(asked, wanted.row, {}, &ops::TokenQuery::Draw::row);
  const auto found = std::ranges::find(of_row, wanted);
  const auto drawn = [&](const ops::TokenScores& scores, size_t from_end) {
    const size_t at = scores.columns.size() - from_end;
    const ScoredToken token{token_at(draw.row, scores.columns[at]), scores.log_probs[at]};
    return std::isfinite(token.log_prob) ? std::optional(token) : std::nullopt;
  };
  if (found != of_row.end()) return drawn(scores_, asked.end() - found);
  wanted.row = 0;
  return drawn(backend_.score_tokens(logits_.narrow(0, draw.row, 1), {.draws = {wanted}}), 1);
}

std::vector<ScoredToken> StepScores::more_top(int row, int64_t count) const {
  const ops::TokenScores scores =
      backend_.score_tokens(logits_.narrow(0, row, 1), {.top = std::min(count, logits_.size(1))});
  std::vector<ScoredToken> best;
  best.reserve(scores.columns.size());
  for (size_t i = 0; i < scores.columns.size(); ++i)
    best.push_back({token_at(row, scores.columns[i]), scores.log_probs[i]});
  return best;
}

}  // namespace tolk
