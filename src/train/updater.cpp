#include "train/updater.h"

#include <ATen/Parallel.h>

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "base/random.h"
#include "corpus/batches.h"

namespace tolk {
namespace {

bool is_frozen(const ParameterSpec& spec, Frozen frozen) {
  if (frozen == Frozen::nothing) return false;
  return spec.role == Role::embedding || spec.name == "output_bias" ||
         spec.name.starts_with(name_of(frozen));
}

std::vector<Transformer> replicas_of(Transformer model, int count, Frozen frozen) {
  model.parameters().freeze([&](const ParameterSpec& spec) { return is_frozen(spec, frozen); });
  std::vector<Transformer> replicas;
  replicas.reserve(count);
  replicas.push_back(std::move(model));
  while (std::ssize(replicas) < count) replicas.push_back(replicas.front().replica());
  return replicas;
}

std::vector<Parameters*> parameters_of(std::vector<Transformer>& replicas) {
  std::vector<Parameters*> parameters;
  parameters.reserve(replicas.size());
  for (Transformer& replica : replicas) parameters.push_back(&replica.parameters());
  return parameters;
}

// Of even size, so that none is too short to be efficient.
std::vector<std::span<const Example>> in_passes(std::span<const Example> examples, int tokens) {
  constexpr int kSlackDivisor = 8;  // a group's share is a little over or under its plan
  const auto count = static_cast<int>(
      split_by_tokens(examples, int64_t{tokens} + (tokens / kSlackDivisor)).size());
  std::vector<std::span<const Example>> passes;
  for (int i = 0; i < count; ++i) {
    if (const auto pass = share_of(examples, i, count); !pass.empty()) passes.push_back(pass);
  }
  return passes;
}

}  // namespace

ops::BackendOptions training_backend(const TrainingOptions& options, at::Device device) {
  const bool bf16 = options.precision == Precision::bf16 ||
                    (options.precision == Precision::automatic && device.is_cuda());
  return {.device = device, .precision = bf16 ? at::kBFloat16 : at::kFloat};
}

Updater::Updater(Transformer model, const TrainingOptions& options, Ranks* ranks,
                 SampledSoftmax softmax)
    : options_(options),
      ranks_(ranks != nullptr && ranks->count() > 1 ? ranks : nullptr),
      softmax_(std::move(softmax)),
      passes_(plan_passes(options, model.options().d_model,
                          {model.device().is_cpu(), at::get_num_threads(), rank_count()})),
      replicas_(replicas_of(std::move(model), passes_.groups, options.freeze)),
      optimizer_(replicas_.front().parameters(), options),
      first_of_rank_(optimizer_.divide(optimizer_.all(), rank_count())),
      first_of_group_(optimizer_.divide(owned_by(rank()), passes_.groups)),
      reducer_(parameters_of(replicas_), first_of_rank_, ranks_),
      groups_(passes_.groups) {
  if (options.moving_average > 0) ema_ = flat_values().clone();
  if (options.keep_start > 0 || options.relative_rate) start_ = flat_values().clone();
}

PendingResult Updater::start_gradients(std::span<const Example> batch, int step) {
  PendingResult result;
  for (const Example& example : batch) {
    result.source_tokens += example.source_tokens();
    result.target_tokens += example.target_tokens();
  }
  const WholeBatch whole{batch, seed_dropout(step)};
  const std::optional<OutputSample> sample = softmax_.draw(batch, step, model());
  const auto own = share_of(batch, rank(), rank_count());
  std::vector<Tensor> losses(groups_.count());
  std::vector<std::exception_ptr> failures(groups_.count());
  reducer_.begin_step();
  groups_.run([&](int group) {
    const auto examples =
        share_of(own, groups_.first_thread(group), groups_.threads(), groups_.threads_of(group));
    try {
      losses[group] =
          accumulate(group, examples, whole, sample ? &*sample : nullptr, result.target_tokens);
    } catch (...) {
      failures[group] = std::current_exception();  // the sums go on, as others wait for them
    }
    reducer_.finish(group);
  });
  reducer_.end_step();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }

  const Tensor totals = at::stack({at::stack(losses).sum(at::kDouble), squared_gradient_norm()});
  if (ranks_ != nullptr) ranks_->all_reduce(totals);
  totals[1].sqrt_();
  result.loss_and_norm = totals;
  return result;
}

// A GPU draws its masks from LibTorch's generator, so each rank needs another seed there.
uint64_t Updater::seed_dropout(int step) const {
  const Random of_step = Random(options_.seed).fork(step);
  at::manual_seed((rank() > 0 ? of_step.fork(rank()) : Random(of_step)).next());
  return Random(of_step).next();
}

Tensor Updater::accumulate(int group, std::span<const Example> examples, const WholeBatch& whole,
                           const OutputSample* sample, int64_t batch_tokens) {
  const Transformer& replica = replicas_[group];
  const ops::LossOptions loss_options{options_.label_smoothing, options_.r_drop};
  while (true) {
    try {
      const auto passes = in_passes(examples, passes_.tokens);
      reducer_.zero_gradients(group);
      Tensor loss = at::zeros({}, replica.device());
      for (const auto& pass : passes) {
        if (&pass == &passes.back()) reducer_.begin_last_pass(group);
        const Tensor share = batch_loss(replica, pass, Mode::training, loss_options,
                                        replica.device().is_cpu() ? &whole : nullptr, sample)
                                 .objective /
                             batch_tokens;
        share.backward();
        loss += share.detach();
      }
      return loss;
    } catch (const c10::OutOfMemoryError&) {
      if (halve_passes(group, examples)) continue;
      fail(
          "the GPU ran out of memory; free some, or lower training.micro_batch_tokens or the "
          "model's size");
    }
  }
}

bool Updater::halve_passes(int group, std::span<const Example> examples) {
  const auto passes = in_passes(examples, passes_.tokens);
  if (passes_.groups > 1 || passes_.tokens == 1 || passes.size() >= examples.size() ||
      !reducer_.restart(group))
    return false;
  int64_t source_tokens = 0;
  int64_t target_tokens = 0;
  for (const Example& example : passes.front()) {
    source_tokens += example.source_tokens();
    target_tokens += example.target_tokens();
  }
  passes_.tokens = static_cast<int>(
      std::clamp<int64_t>(std::max(source_tokens, target_tokens), 2, passes_.tokens) / 2);
  log::info("The GPU ran out of memory; going on with micro-batches of {} tokens", passes_.tokens);
  return true;
}

// Parameter by parameter, as an fp32 sum over the whole flat buffer would lose digits.
Tensor Updater::squared_gradient_norm() {
  std::vector norms(groups_.count(),
                    at::zeros({}, at::device(model().device()).dtype(at::kDouble)));
  groups_.run([&](int group) {
    std::vector<Tensor> gradients;
    for (size_t i = first_of_group_[group]; i < first_of_group_[group + 1]; ++i) {
      gradients.push_back(optimizer_.parameter(i).grad());
    }
    if (!gradients.empty()) norms[group] = model().backend().total_norm(gradients);
  });
  return at::stack(norms).square().sum();
}

PendingResult Updater::start_update(std::span<const Example> batch, int step, double rate) {
  // Only now has a checkpoint, or rank 0, filled in the starting weights.
  if (options_.relative_rate && !std::exchange(has_scaled_rates_, true))
    optimizer_.scale_rates_by(starting_weights());
  PendingResult result = start_gradients(batch, step);
  const Tensor norm = result.loss_and_norm[1];
  const double most = options_.clip_norm > 0 ? options_.clip_norm : HUGE_VAL;
  const ops::UpdateGate gate{
      .is_open = result.loss_and_norm.isfinite().all(),
      .gradient_scale = (at::full_like(norm, most) / norm).clamp_max(1).to(at::kFloat)};
  groups_.run([&](int group) {
    optimizer_.step(model().backend(), {first_of_group_[group], first_of_group_[group + 1]}, step,
                    rate, gate);
  });
  if (ranks_ != nullptr) gather_weights();
  if (ema_.defined()) update_ema(step, gate);
  return result;
}

void Updater::gather_weights() {
  std::vector<int64_t> bounds;
  bounds.reserve(first_of_rank_.size());
  for (const size_t first : first_of_rank_) {
    bounds.push_back(first < optimizer_.all().end ? optimizer_.parameter(first).storage_offset()
                                                  : flat_values().numel());
  }
  ranks_->all_gather(flat_values(), bounds);
}

void Updater::gather_optimizer_state() {
  for (int owner = 1; owner < rank_count(); ++owner) {
    ranks_->broadcast(optimizer_.state(owned_by(owner)), owner);
  }
}

bool Updater::works_on(const Example& example) const {
  const at::NoGradGuard without_autograd;
  return std::isfinite(
      batch_loss(model(), {&example, 1}, Mode::inference, {}).objective.item<double>());
}

void Updater::update_ema(int step, const ops::UpdateGate& gate) {
  // A shorter memory at first, or the random start would linger.
  const double decay = std::min(options_.moving_average, (1.0 + step) / (10.0 + step));
  const Tensor share = gate.is_open.to(at::kFloat) * (1 - decay);
  groups_.run([&](int group) {
    const auto part = [&](const Tensor& flat) { return flat.tensor_split(groups_.count())[group]; };
    part(ema_).lerp_(part(flat_values()), share);
  });
}

NamedTensors Updater::mixed_with_start(NamedTensors weights) const {
  if (options_.keep_start == 0) return weights;
  for (const auto& [name, start] : starting_weights())
    weights[name] = weights[name].lerp(start, options_.keep_start);
  return weights;
}

NamedTensors Updater::starting_weights() const {
  return start_.defined() ? model().parameters().views_of(start_) : NamedTensors();
}

NamedTensors Updater::state() const {
  NamedTensors state = optimizer_.state(optimizer_.all());
  for (const auto& [name, weight] : model().weights()) state["model." + name] = weight;
  for (const auto& [name, weight] : kept_weights()) state[kept_prefix() + name] = weight;
  for (const auto& [name, weight] : starting_weights()) state["start." + name] = weight;
  return state;
}

}  // namespace tolk
