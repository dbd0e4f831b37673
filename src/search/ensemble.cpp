#include "search/ensemble.h"

namespace tolk {
namespace {

// Logits of the mean of the probabilities.
Tensor combine(const std::vector<Tensor>& logits) {
  return logits.size() == 1 ? logits.front() : at::stack(logits).log_softmax(2).logsumexp(0);
}

}  // namespace

int Ensemble::max_length() const {
  int positions = std::numeric_limits<int>::max();
  for (const auto& model : models) positions = std::min(positions, model->options().max_positions);
  return positions - 1;
}

Tensor Ensemble::logits_along(const TokenSpans& sources, const TokenSpans& targets) const {
  Hooks hooks{gates};
  std::vector<Tensor> logits;
  logits.reserve(models.size());
  for (const auto& model : models) {
    logits.push_back(
        model->logits(teacher_force(*model, sources, targets, Mode::inference, &hooks)));
  }
  return combine(logits);
}

StepScores EnsembleScorer::step(const StepRequest& request) {
  const auto& joining = request.joining;
  const ops::Backend& backend = ensemble_.models.front()->backend();
  const Tensor tokens = index_tensor(
      std::vector<int64_t>(request.latest.begin(), request.latest.end()), backend.device());
  std::vector<Tensor> logits;
  for (const auto& model : ensemble_.models) {
    std::optional<Encoded> encoded;
    if (!joining.empty()) {
      encoded = model->encode(pack_with_eos(*model, {joining.begin(), joining.end()}),
                              Mode::inference, &hooks_);
    }
    logits.push_back(model->logits(model->decode_step(tokens, encoded ? &*encoded : nullptr,
                                                      states_[logits.size()], &hooks_)));
  }
  return {backend, combine(logits), request};
}

void EnsembleScorer::select(std::span<const int> parents) {
  for (DecodingState& state : states_) state.select(parents);
}

}  // namespace tolk
