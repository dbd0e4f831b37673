#pragma once

#include <span>

#include "train/batch_loss.h"
#include "train/batch_result.h"
#include "train/optimizer.h"
#include "train/parallel/gradient_reducer.h"
#include "train/parallel/thread_groups.h"
#include "train/plan/passes.h"
#include "train/sampled_softmax.h"

namespace tolk {

// A new run stores the type that `auto` chose. Older ones have `auto`, and began in bf16 on a GPU
// only.
ops::BackendOptions training_backend(const TrainingOptions& options, at::Device device);

// A model with its gradients, optimizer and EMA: one batch in, one update out. The batch is divided
// among the ranks and their thread groups, and so are the parameters that each updates.
class Updater {
 public:
  Updater(Transformer model, const TrainingOptions& options, Ranks* ranks = nullptr,
          SampledSoftmax softmax = {});

  // Leaves the gradient of the batch's mean loss in the parameters that this rank updates. Dropout
  // depends on the seed and `step` alone, so a checkpoint needs no generator's state.
  BatchResult compute_gradients(std::span<const Example> batch, int step) {
    return wait_for({start_gradients(batch, step)}).front();
  }

  // The same, followed by the update unless the result is not finite.
  BatchResult update(std::span<const Example> batch, int step, double rate) {
    return wait_for({start_update(batch, step, rate)}).front();
  }
  // The same, without waiting for a GPU.
  PendingResult start_update(std::span<const Example> batch, int step, double rate);

  // Whether the weights still give a finite loss.
  bool works_on(const Example& example) const;

  const Transformer& model() const { return replicas_.front(); }
  // They shrink if a GPU runs out of memory.
  const Passes& passes() const { return passes_; }
  // What to validate and keep: the EMA, if there is one.
  NamedTensors kept_weights() const {
    return ema_.defined() ? model().parameters().views_of(ema_) : model().weights();
  }
  // What state() puts before the names of those.
  std::string kept_prefix() const { return ema_.defined() ? "average." : "model."; }
  // By training.keep_start (WiSE-FT, Wortsman et al. 2022).
  NamedTensors mixed_with_start(NamedTensors weights) const;
  // The tensors themselves, so that a checkpoint can be copied into them.
  NamedTensors state() const;
  // Each rank keeps the optimizer's state only of what it updates. This brings rank 0's up to date.
  void gather_optimizer_state();

 private:
  int rank() const { return ranks_ != nullptr ? ranks_->rank() : 0; }
  int rank_count() const { return ranks_ != nullptr ? ranks_->count() : 1; }
  Optimizer::Part owned_by(int rank) const {
    return {first_of_rank_[rank], first_of_rank_[rank + 1]};
  }
  const Tensor& flat_values() const { return model().parameters().flat_values(); }

  NamedTensors starting_weights() const;

  PendingResult start_gradients(std::span<const Example> batch, int step);
  uint64_t seed_dropout(int step) const;
  // Leaves the gradient of the examples' summed loss over `batch_tokens` in the group's replica,
  // and returns that loss.
  Tensor accumulate(int group, std::span<const Example> examples, const WholeBatch& whole,
                    const OutputSample* sample, int64_t batch_tokens);
  // False if that cannot help.
  bool halve_passes(int group, std::span<const Example> examples);
  Tensor squared_gradient_norm();
  void gather_weights();
  void update_ema(int step, const ops::UpdateGate& gate);

  TrainingOptions options_;
  Ranks* ranks_;  // null for one
  SampledSoftmax softmax_;
  Passes passes_;
  std::vector<Transformer> replicas_;  // one for each group; the first gets the summed gradients
  Optimizer optimizer_;
  std::vector<size_t> first_of_rank_;  // of the trained parameters
  std::vector<size_t> first_of_group_;
  GradientReducer reducer_;
  ThreadGroups groups_;
  Tensor ema_;    // flat, if there is one
  Tensor start_;  // flat, if the options need the starting weights
  bool has_scaled_rates_ = false;
};

}  // namespace tolk
