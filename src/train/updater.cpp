#include "train/updater.h"

#include <ATen/Parallel.h>

#include <algorithm>
#include <numeric>

#include "base/random.h"
#include "corpus/batches.h"

namespace tolk {
namespace {

std::vector<Transformer> replicas_of(Transformer model, int count) {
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

Updater::Updater(Transformer model, const TrainingOptions& options, Ranks* ranks)
    : options_(options),
      ranks_(ranks != nullptr && ranks->count() > 1 ? ranks : nullptr),
      passes_(plan_passes(options, model.options().d_model,
                          {model.device().is_cpu(), at::get_num_threads(), rank_count()})),
      replicas_(replicas_of(std::move(model), passes_.groups)),
      optimizer_(replicas_.front().parameters(), options),
      first_of_rank_(optimizer_.divide(optimizer_.all(), rank_count())),
      first_of_group_(optimizer_.divide(owned_by(rank()), passes_.groups)),
      reducer_(parameters_of(replicas_), first_of_rank_, ranks_),
      groups_(passes_.groups) {
  if (options.moving_average > 0) ema_ = flat_values().clone();
}

BatchResult Updater::compute_gradients(std::span<const Example> batch, int step) {
  BatchResult result;
  for (const Example& example : batch) {
    result.source_tokens += example.source_tokens();
    result.target_tokens += example.target_tokens();
  }
  const WholeBatch whole{batch, seed_dropout(step)};
  const auto own = share_of(batch, rank(), rank_count());
  std::vector<double> losses(groups_.count());
  std::vector<std::exception_ptr> failures(groups_.count());
  reducer_.begin_step();
  groups_.run([&](int group) {
    const auto examples =
        share_of(own, groups_.first_thread(group), groups_.threads(), groups_.threads_of(group));
    try {
      losses[group] = accumulate(group, examples, whole, result.target_tokens);
    } catch (...) {
      failures[group] = std::current_exception();  // the sums go on, as others wait for them
    }
    reducer_.finish(group);
  });
  reducer_.end_step();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }

  std::array totals{std::accumulate(losses.begin(), losses.end(), 0.0), squared_gradient_norm()};
  if (ranks_ != nullptr) ranks_->all_reduce(totals);
  result.loss = totals[0];
  result.gradient_norm = std::sqrt(totals[1]);
  return result;
}

// A GPU draws its masks from LibTorch's generator, so each rank needs another seed there.
uint64_t Updater::seed_dropout(int step) const {
  const Random of_step = Random(options_.seed).fork(step);
  at::manual_seed((rank() > 0 ? of_step.fork(rank()) : Random(of_step)).next());
  return Random(of_step).next();
}

double Updater::accumulate(int group, std::span<const Example> examples, const WholeBatch& whole,
                           int64_t batch_tokens) {
  const Transformer& replica = replicas_[group];
  const ops::LossOptions loss_options{options_.label_smoothing, options_.r_drop};
  const auto passes = in_passes(examples, passes_.tokens);
  reducer_.zero_gradients(group);
  Tensor loss = at::zeros({}, replica.device());
  for (const auto& pass : passes) {
    if (&pass == &passes.back()) reducer_.begin_last_pass(group);
    const Tensor share = batch_loss(replica, pass, Mode::training, loss_options,
                                    replica.device().is_cpu() ? &whole : nullptr)
                             .objective /
                         batch_tokens;
    share.backward();
    loss += share.detach();
  }
  return loss.item<double>();
}

// Parameter by parameter, as an fp32 sum over the whole flat buffer would lose digits.
double Updater::squared_gradient_norm() {
  std::vector<double> norms(groups_.count());
  groups_.run([&](int group) {
    std::vector<Tensor> gradients;
    for (size_t i = first_of_group_[group]; i < first_of_group_[group + 1]; ++i) {
      gradients.push_back(optimizer_.parameter(i).grad());
    }
    if (!gradients.empty()) norms[group] = model().backend().total_norm(gradients);
  });
  return std::inner_product(norms.begin(), norms.end(), norms.begin(), 0.0);
}

BatchResult Updater::update(std::span<const Example> batch, int step, double rate) {
  const BatchResult result = compute_gradients(batch, step);
  if (!result.is_finite()) return result;
  const bool clips = options_.clip_norm > 0 && result.gradient_norm > options_.clip_norm;
  groups_.run([&](int group) {
    optimizer_.step(model().backend(), {first_of_group_[group], first_of_group_[group + 1]}, step,
                    rate, clips ? options_.clip_norm / result.gradient_norm : 1);
  });
  if (ranks_ != nullptr) gather_weights();
  if (ema_.defined()) update_ema(step);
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

void Updater::update_ema(int step) {
  // A shorter memory at first, or the random start would linger.
  const double decay = std::min(options_.moving_average, (1.0 + step) / (10.0 + step));
  groups_.run([&](int group) {
    const auto part = [&](const Tensor& flat) { return flat.tensor_split(groups_.count())[group]; };
    part(ema_).lerp_(part(flat_values()), 1 - decay);
  });
}

NamedTensors Updater::state() const {
  NamedTensors state = optimizer_.state(optimizer_.all());
  for (const auto& [name, weight] : model().weights()) state["model." + name] = weight;
  for (const auto& [name, weight] : kept_weights()) state[kept_prefix() + name] = weight;
  return state;
}

}  // namespace tolk
