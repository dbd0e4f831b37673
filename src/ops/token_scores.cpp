#include "ops/backend.h"

namespace tolk::ops {
namespace {

struct Scored {
  Tensor columns;
  Tensor log_probs;
};

Scored given_cells(const Tensor& log_probs, const std::vector<TokenQuery::Cell>& given) {
  std::vector<int64_t> cells;
  cells.reserve(given.size());
  for (const auto& [row, column] : given) cells.push_back((row * log_probs.size(1)) + column);
  const Tensor indices = index_tensor(cells, log_probs.device());
  return {indices % log_probs.size(1), log_probs.take(indices)};
}

// In fp64, so that a seed gives the same text on any device.
Scored draw_columns(const Tensor& log_probs, const std::vector<TokenQuery::Draw>& draws) {
  const at::Device device = log_probs.device();
  std::vector<int64_t> rows;
  std::vector<int64_t> banned_cells;
  std::vector<double> numbers;
  for (const auto& [row, banned, temperature, uniform] : draws) {
    for (const int64_t column : banned) {
      banned_cells.push_back((std::ssize(rows) * log_probs.size(1)) + column);
    }
    rows.push_back(row);
    numbers.insert(numbers.end(), {temperature, uniform});
  }
  const auto temperature_uniform = send(at::tensor(numbers).view({-1, 2}), device).chunk(2, 1);
  const Tensor allowed = log_probs.index_select(0, index_tensor(rows, device)).to(at::kDouble);
  allowed.view(-1).index_fill_(0, index_tensor(banned_cells, device), -INFINITY);
  const Tensor totals = (allowed / temperature_uniform[0]).softmax(1).cumsum(1);
  const Tensor columns =
      at::searchsorted(totals, temperature_uniform[1] * totals.slice(1, -1), /*out_int32=*/false,
                       /*right=*/true)
          .clamp_max(allowed.size(1) - 1);
  return {columns, allowed.gather(1, columns)};
}

}  // namespace

TokenScores Backend::score_tokens(const Tensor& logits, const TokenQuery& query) const {
  const Tensor log_probs = logits.log_softmax(1, at::kFloat);
  const auto [best, best_columns] = log_probs.topk(query.top, 1);
  std::vector<Scored> parts{{best_columns, best}};
  if (!query.given.empty()) parts.push_back(given_cells(log_probs, query.given));
  if (!query.draws.empty()) parts.push_back(draw_columns(log_probs, query.draws));

  std::vector<Tensor> message;
  for (const auto field : {&Scored::columns, &Scored::log_probs}) {
    for (const Scored& part : parts) message.push_back((part.*field).flatten().to(at::kDouble));
  }
  const Tensor on_host = at::cat(message).cpu();
  const auto* const columns = on_host.const_data_ptr<double>();
  const double* const scores = columns + (on_host.numel() / 2);
  return {{columns, scores}, {scores, columns + on_host.numel()}};
}

}  // namespace tolk::ops
