#include "search/step_scores.h"

#include <cmath>
#include <numeric>

namespace tolk {

StepScores::StepScores(const ops::Backend& backend, Tensor logits, const StepRequest& request,
                       std::vector<std::span<const Token>> shortlists)
    : logits_(std::move(logits)),
      shortlists_(std::move(shortlists)),
      top_count_(std::min<int64_t>(request.top, logits_.size(1))),
      top_(backend.top_tokens(logits_, top_count_)),
      top_columns_(top_.tokens.const_data_ptr<int64_t>()),
      top_log_probs_(top_.log_probs.const_data_ptr<float>()) {
  if (!request.given.empty()) score_given(request.given);
}

std::optional<int64_t> StepScores::column_of(int row, Token token) const {
  if (shortlists_.empty()) return token;
  const auto found = std::ranges::equal_range(shortlists_[row], token);
  return found.empty() ? std::nullopt : std::optional(found.begin() - shortlists_[row].begin());
}

// A token's log-probability is as far below the best one's as its logit is.
void StepScores::score_given(std::span<const StepRequest::Given> given) {
  std::vector<int64_t> cells;
  for (const auto& [row, token] : given) {
    const int64_t first = row * logits_.size(1);
    cells.insert(cells.end(),
                 {first + column_of(row, token).value(), first + top_columns_[row * top_count_]});
  }
  const Tensor found = logits_.take(index_tensor(cells, logits_.device())).cpu();
  const auto* logit = found.const_data_ptr<float>();
  for (size_t i = 0; i < given.size(); ++i) {
    given_log_probs_.push_back(top(given[i].row, 0).log_prob + (logit[2 * i] - logit[(2 * i) + 1]));
  }
}

// On the CPU and in fp64, so that a seed gives the same text on any device.
std::optional<ScoredToken> StepScores::sample(int row, double temperature,
                                              std::span<const Token> banned, double uniform) {
  logits_ = logits_.cpu();
  const float* const logits = logits_.const_data_ptr<float>() + (row * logits_.stride(0));
  std::vector<float> allowed(logits, logits + logits_.size(1));
  for (const Token token : banned) {
    if (const auto column = column_of(row, token)) allowed[*column] = -INFINITY;
  }
  const float largest = std::ranges::max(allowed);
  if (!std::isfinite(largest)) return std::nullopt;
  std::vector<double> totals(allowed.size());
  std::transform_inclusive_scan(
      allowed.begin(), allowed.end(), totals.begin(), std::plus(),
      [&](float logit) { return std::exp((logit - largest) / temperature); });
  const int64_t column = std::ranges::upper_bound(totals, uniform * totals.back()) - totals.begin();
  const float below_best = logits[column] - logits[top_columns_[row * top_count_]];
  return ScoredToken{token_at(row, column), top(row, 0).log_prob + below_best};
}

}  // namespace tolk
