#include "train/optimizer.h"

#include <cmath>

namespace tolk {

Optimizer::Optimizer(const Parameters& parameters, TrainingOptions options)
    : options_(std::move(options)) {
  for (const Parameter& parameter : parameters) {
    if (parameter.is_frozen()) continue;
    const bool uses_muon =
        options_.optimizer == OptimizerKind::muon && parameter.role == Role::matrix;
    entries_.push_back({parameter, at::zeros_like(parameter.value),
                        uses_muon ? Tensor() : at::zeros_like(parameter.value)});
  }
}

std::vector<size_t> Optimizer::divide(Part whole, int count) const {
  // In Adam's time for an element. Muon multiplies matrices of its shorter side.
  const auto cost = [](const Entry& entry) {
    constexpr double kSideThatCostsAsAdam = 12;
    const auto side = static_cast<double>(std::ranges::min(entry.parameter.shape));
    return static_cast<double>(entry.parameter.size()) *
           (entry.variance.defined() ? 1 : 1 + (side / kSideThatCostsAsAdam));
  };
  double total = 0;
  for (const Entry& entry : entries_of(whole)) total += cost(entry);
  std::vector<size_t> bounds(count + 1, whole.begin);
  double before = 0;
  for (const Entry& entry : entries_of(whole)) {
    const auto owner = static_cast<int>((before + (cost(entry) / 2)) / total * count);
    for (int later = owner + 1; later <= count; ++later) ++bounds[later];
    before += cost(entry);
  }
  return bounds;
}

void Optimizer::scale_rates_by(const NamedTensors& start) {
  constexpr double kLeastScale = 1e-3;  // or a bias of zeros would never move
  for (Entry& entry : entries_) {
    const Tensor mean_square = start.at(entry.parameter.name).square().mean(at::kDouble);
    // In fp32, so that the order of the sum, and with it the thread count, hardly ever matters.
    entry.rate_scale = std::max<double>(mean_square.sqrt().item<float>(), kLeastScale);
  }
}

void Optimizer::step(const ops::Backend& backend, Part part, int step, double rate,
                     const ops::UpdateGate& gate) {
  if (!options_.relative_rate) return step_together(backend, part, step, rate, gate);
  for (size_t i = part.begin; i < part.end; ++i) {
    step_together(backend, {i, i + 1}, step, rate * entries_[i].rate_scale, gate);
  }
}

void Optimizer::step_together(const ops::Backend& backend, Part part, int step, double rate,
                              const ops::UpdateGate& gate) {
  const at::NoGradGuard outside_autograd;
  const auto decayed = static_cast<float>(1 - (rate * options_.weight_decay));
  AdamStep adam{.gradient_scale = 1,
                .beta1 = static_cast<float>(options_.adam_beta1),
                .beta2 = static_cast<float>(options_.adam_beta2),
                .epsilon = static_cast<float>(options_.adam_epsilon),
                .rate = static_cast<float>(rate / (1 - std::pow(options_.adam_beta1, step))),
                .variance_correction =
                    static_cast<float>(1 / std::sqrt(1 - std::pow(options_.adam_beta2, step))),
                .weight_scale = 1};
  std::vector<ops::AdamTensors> matrices;
  std::vector<ops::AdamTensors> embeddings;
  std::vector<ops::AdamTensors> others;
  std::vector<ops::MuonTensors> for_muon;
  for (const auto& [parameter, mean, variance, rate_scale] : entries_of(part)) {
    if (variance.defined()) {
      (parameter.role == Role::matrix      ? matrices
       : parameter.role == Role::embedding ? embeddings
                                           : others)
          .push_back({parameter.value, parameter.value.grad(), mean, variance});
    } else {
      for_muon.push_back({parameter.value, parameter.value.grad(), mean});
    }
  }
  backend.adam_update(others, adam, gate);
  AdamStep for_embeddings = adam;
  for_embeddings.rate *= static_cast<float>(options_.embedding_rate);
  backend.adam_update(embeddings, for_embeddings, gate);
  adam.weight_scale = decayed;
  backend.adam_update(matrices, adam, gate);
  // Adam's updates have about this root mean square, so one rate serves both.
  constexpr double kAdamUpdateSize = 0.2;
  backend.muon_update(for_muon, {1, static_cast<float>(kAdamUpdateSize * rate), decayed}, gate);
}

NamedTensors Optimizer::state(Part part) const {
  NamedTensors state;
  for (const auto& [parameter, mean, variance, rate_scale] : entries_of(part)) {
    state["mean." + parameter.name] = mean;
    if (variance.defined()) state["variance." + parameter.name] = variance;
  }
  return state;
}

}  // namespace tolk
