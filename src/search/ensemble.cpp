#include "search/ensemble.h"

namespace tolk {
namespace {

// Logits of the mean of the probabilities.
Tensor combine(const std::vector<Tensor>& logits) {
  return logits.size() == 1 ? logits.front()
                            : at::stack(logits).log_softmax(2, at::kFloat).logsumexp(0);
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
  return combine(logits).to(at::kFloat);
}

StepScores EnsembleScorer::step(const StepRequest& request) {
  const auto& joining = request.joining;
  const ops::Backend& backend = ensemble_.models.front()->backend();
  const Tensor tokens = index_tensor(request.latest, backend.device());
  for (size_t i = 0; ensemble_.shortlist && i < joining.size(); ++i) {
    shortlist(joining[i], request.required[i]);
  }
  std::vector<Tensor> logits;
  for (const auto& model : ensemble_.models) {
    std::optional<Encoded> encoded;
    if (!joining.empty()) {
      encoded = model->encode(pack_with_eos(*model, {joining.begin(), joining.end()}),
                              Mode::inference, &hooks_);
    }
    const Tensor states =
        model->decode_step(tokens, encoded ? &*encoded : nullptr, states_[logits.size()], &hooks_);
    logits.push_back(ensemble_.shortlist ? shortlisted_logits(logits.size(), states)
                                         : model->logits(states));
  }
  std::vector<std::span<const Token>> columns;
  columns.reserve(shortlists_.size());
  for (const auto& of_row : shortlists_) columns.emplace_back(of_row->tokens);
  return {backend, combine(logits), request, std::move(columns)};
}

void EnsembleScorer::select(std::span<const int> parents) {
  for (DecodingState& state : states_) state.select(parents);
  if (!ensemble_.shortlist) return;
  const auto before = std::exchange(shortlists_, {});
  for (const int parent : parents) shortlists_.push_back(before[parent]);
}

// The KV caches, the encoder's widest activations, and the logits.
double EnsembleScorer::bytes_for(size_t rows, size_t source_length, size_t target_length) const {
  size_t floats = 0;
  for (const auto& model : ensemble_.models) {
    const ModelOptions& size = model->options();
    const size_t cached = static_cast<size_t>(size.decoder_layers) * size.heads *
                          (size.key_width() + size.value_width());
    floats += (source_length * (cached + size.d_ff)) +
              (rows * ((target_length * cached) + model->vocabularies().target_size));
  }
  return static_cast<double>(floats * sizeof(float));
}

void EnsembleScorer::shortlist(const Tokens& source, const Tokens& required) {
  Shortlisted own{ensemble_.shortlist(source), {}};
  Tokens& tokens = own.tokens;
  tokens.insert(tokens.end(), required.begin(), required.end());
  tokens.push_back(special_tokens().eos);
  std::ranges::sort(tokens);
  tokens.erase(std::ranges::unique(tokens).begin(), tokens.end());
  const Tensor indices = index_tensor(tokens, ensemble_.device());
  for (const auto& model : ensemble_.models) own.outputs.push_back(model->output().only(indices));
  shortlists_.push_back(std::make_shared<const Shortlisted>(std::move(own)));
}

// A sentence's rows lie together.
Tensor EnsembleScorer::shortlisted_logits(size_t model, const Tensor& states) const {
  int64_t widest = 0;
  for (const auto& of_row : shortlists_) widest = std::max(widest, std::ssize(of_row->tokens));
  const int64_t rows = states.size(0);
  Tensor logits = at::full({rows, widest}, -INFINITY, states.options());
  for (int64_t begin = 0, end = 0; begin < rows; begin = end) {
    while (end < rows && shortlists_[end] == shortlists_[begin]) ++end;
    const Tensor part = shortlists_[begin]->outputs[model](states.slice(0, begin, end));
    logits.as_strided(part.sizes(), logits.strides(), begin * widest).copy_(part);
  }
  return logits;
}

}  // namespace tolk
