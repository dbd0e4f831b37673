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
      gradients_(model_.parameters().allocate_gradients()),
      ranks_(ranks) {
  if (options.moving_average > 0) ema_ = model_.parameters().flat_values().clone();
}

BatchResult Updater::compute_gradients(std::span<const Example> batch, int step) {
  BatchResult result;
  for (const Example& example : batch) {
    result.source_tokens += example.source_tokens();
    result.target_tokens += example.target_tokens();
  }
  seed_dropout(step);
  gradients_.zero_();
  if (ranks_ != nullptr) batch = share_of(batch, ranks_->rank(), ranks_->count());
  const Tensor loss = accumulate(batch, result.target_tokens);
  if (ranks_ != nullptr) ranks_->all_reduce({gradients_, loss});
  result.gradient_norm = model_.backend().total_norm(trained_gradients());
  result.loss = loss.item<double>();
  return result;
}

// One by one, as an fp32 sum over the whole flat buffer would lose digits.
std::vector<Tensor> Updater::trained_gradients() const {
  std::vector<Tensor> gradients;
  for (const Parameter& parameter : model_.parameters()) {
    if (!parameter.is_frozen()) gradients.push_back(parameter.value.grad());
  }
  return gradients;
}

void Updater::seed_dropout(int step) const {
  Random seed = Random(options_.seed).fork(step);
  if (ranks_ != nullptr && ranks_->rank() > 0) seed = seed.fork(ranks_->rank());
  at::manual_seed(seed.next());
}

Tensor Updater::accumulate(std::span<const Example> examples, int64_t batch_tokens) {
  const ops::LossOptions loss_options{options_.label_smoothing, options_.r_drop};
  const int most_tokens = pass_tokens(options_, model_.device().is_cpu());
  Tensor loss = at::zeros({}, model_.device());
  for (const auto micro_batch : split_by_tokens(examples, most_tokens)) {
    const Tensor share =
        batch_loss(model_, micro_batch, Mode::training, loss_options).objective / batch_tokens;
    share.backward();
    loss += share.detach();
  }
  return loss;
}

BatchResult Updater::update(std::span<const Example> batch, int step, double rate) {
  const BatchResult result = compute_gradients(batch, step);
  if (!result.is_finite()) return result;
  const bool clips = options_.clip_norm > 0 && result.gradient_norm > options_.clip_norm;
  optimizer_.step(model_.backend(), step, rate,
                  clips ? options_.clip_norm / result.gradient_norm : 1);
  if (ema_.defined()) update_ema(step);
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
  ema_.lerp_(model_.parameters().flat_values(), 1 - decay);
}

NamedTensors Updater::state() const {
  NamedTensors state = optimizer_.state();
  for (const auto& [name, weight] : model_.weights()) state["model." + name] = weight;
  for (const auto& [name, weight] : kept_weights()) state[kept_prefix() + name] = weight;
  return state;
}

}  // namespace tolk
