#include "search/search.h"

#include <cmath>

namespace tolk {

double length_penalty(size_t length, double alpha) {
  return std::pow((5.0 + static_cast<double>(length)) / 6, alpha);
}

void Search::prepare(StepRequest& request) {
  rows_.clear();
  for (const PartialHypothesis& partial : live_) {
    const Row& row = rows_.emplace_back(static_cast<int>(request.latest.size()),
                                        next_tokens(partial), request.given.size());
    request.latest.push_back(partial.tokens.empty() ? constraints_.special_tokens().bos
                                                    : partial.tokens.back());
    for (const Token token : row.next.given) request.given.push_back({row.index, token});
  }
  request.top = std::max(request.top, top_count());
  add_draws(request);
}

ScoredToken Search::Row::scored(Token token, const StepScores& scores) const {
  const auto offset = std::ranges::find(next.given, token) - next.given.begin();
  return {token, scores.given_log_prob(first_given + offset)};
}

}  // namespace tolk
