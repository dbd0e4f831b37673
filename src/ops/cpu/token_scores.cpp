#include <cmath>

#include "ops/cpu/cpu_backend.h"
#include "ops/cpu/threaded/threaded.h"
#include "ops/cpu/views.h"
#include "ops/kernels/logits.h"

namespace tolk::ops::cpu {
namespace {

std::optional<int64_t> draw_column(std::span<const float> logits, const TokenQuery::Draw& draw) {
  std::vector<float> allowed(logits.begin(), logits.end());
  for (const int64_t column : draw.banned) allowed[column] = -INFINITY;
  const int64_t drawn =
      kernels::draw_token(allowed.data(), std::ssize(allowed), draw.temperature, draw.uniform);
  return drawn < 0 ? std::nullopt : std::optional(drawn);
}

}  // namespace

TokenScores CpuBackend::score_tokens(const Tensor& logits, const TokenQuery& query) const {
  const int64_t top = query.top;
  TORCH_CHECK(top > 0 && top <= logits.size(1));
  const auto dense = with_dense_rows(logits);
  const kernels::Matrix all = matrix_of(*dense);
  TokenScores scores{std::vector<int64_t>(all.rows * top), std::vector<float>(all.rows * top)};
  threaded::top_tokens(all, {scores.log_probs.data(), all.rows, top, top},
                       {scores.columns.data(), all.rows, top, top});

  // A log-probability is as far below the best one as its logit is.
  const auto add = [&](int64_t row, std::optional<int64_t> column) {
    const float best_logit = all.row(row)[scores.columns[row * top]];
    const float below_best = column ? all.row(row)[*column] - best_logit : -INFINITY;
    scores.log_probs.push_back(scores.log_probs[row * top] + below_best);
    scores.columns.push_back(column.value_or(0));
  };
  for (const auto& [row, column] : query.given) add(row, column);
  for (const TokenQuery::Draw& draw : query.draws) {
    add(draw.row, draw_column({all.row(draw.row), static_cast<size_t>(all.columns)}, draw));
  }
  return scores;
}

}  // namespace tolk::ops::cpu
