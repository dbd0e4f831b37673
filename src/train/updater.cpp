#include "train/updater.h"

#include <algorithm>

#include "base/random.h"
#include "corpus/batches.h"
#include "train/batch_loss.h"
#include "train/plan/model_size.h"

namespace tolk {

ops::BackendOptions training_backend(const TrainingOptions& options, at::Device device) {
  const bool bf16 = options.precision == Precision::bf16 ||
                    (options.precision == Precision::automatic && device.is_cuda());
  return {.device = device, .precision = bf16 ? at::kBFloat16 : at::kFloat};
}

Updater::Updater(Transformer model, const TrainingOptions& options, Ranks* ranks)
    : model_(std::move(model)),
      options_(options),
      optimizer_(model_.parameters(), options),
      ranks_(ranks) {
  if (options.moving_average == 0) return;
  for (const auto& [name, weight] : model_.weights()) ema_[name] = weight.clone();
}

BatchResult Updater::compute_gradients(std::span<const Example> batch, int step) {
  const at::Device device = model_.device();
  BatchResult result;
  for (const Example& example : batch) {
    result.source_tokens += example.source_tokens();
    result.target_tokens += example.target_tokens();
  }
  for (const Parameter& parameter : model_.parameters()) parameter.value.mutable_grad().reset();
  Random seed = Random(options_.seed).fork(step);
  if (ranks_ != nullptr) {
    batch = share_of(batch, ranks_->rank(), ranks_->count());
    if (ranks_->rank() > 0) seed = seed.fork(ranks_->rank());
  }
  at::manual_seed(seed.next());

  Tensor loss = at::zeros({}, device);
  for (const auto part : split_by_tokens(batch, pass_tokens(options_, device.is_cpu()))) {
    const Tensor share =
        batch_loss(model_, part, Mode::training, {options_.label_smoothing, options_.r_drop})
            .objective /
        result.target_tokens;
    share.backward();
    loss += share.detach();
  }

  std::vector<Tensor> gradients;
  for (const Parameter& parameter : model_.parameters()) {
    Tensor& gradient = parameter.value.mutable_grad();
    if (!gradient.defined()) gradient = at::zeros_like(parameter.value);  // an empty share
    gradients.push_back(gradient);
  }
  if (ranks_ != nullptr) {
    gradients.push_back(loss);
    ranks_->sum(gradients);
    gradients.pop_back();
  }
  result.gradient_norm = model_.backend().total_norm(gradients);
  result.loss = loss.item<double>();
  return result;
}

BatchResult Updater::update(std::span<const Example> batch, int step, double rate) {
  const BatchResult result = compute_gradients(batch, step);
  if (!result.is_finite()) return result;
  const bool clips = options_.clip_norm > 0 && result.gradient_norm > options_.clip_norm;
  optimizer_.step(model_.backend(), step, rate,
                  clips ? options_.clip_norm / result.gradient_norm : 1);
  if (!ema_.empty()) update_ema(step);
  return result;
}

bool Updater::works_on(const Example& example) const {
  const at::NoGradGuard without_autograd;
  return std::isfinite(
      batch_loss(model_, {&example, 1}, Mode::inference, {}).objective.item<double>());
}

void Updater::update_ema(int step) {
  // A shorter memory at first, or the random start would linger.
  const double decay = std::min(options_.moving_average, (1.0 + step) / (10.0 + step));
  for (const auto& [name, weight] : model_.weights()) ema_.at(name).lerp_(weight, 1 - decay);
}

NamedTensors Updater::state() const {
  NamedTensors state = optimizer_.state();
  for (const auto& [name, weight] : model_.weights()) state["model." + name] = weight;
  for (const auto& [name, weight] : ema_) state["average." + name] = weight;
  return state;
}

}  // namespace tolk
