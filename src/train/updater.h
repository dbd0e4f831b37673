#pragma once

#include <span>

#include "corpus/encoded_corpus.h"
#include "model/transformer.h"
#include "train/optimizer.h"
#include "train/parallel/ranks.h"

namespace tolk {

struct BatchResult {
  double loss = 0;  // smoothed, for each target token
  double gradient_norm = 0;
  int64_t source_tokens = 0;
  int64_t target_tokens = 0;

  bool is_finite() const { return std::isfinite(loss) && std::isfinite(gradient_norm); }
};

// precision: auto is bf16 on a GPU.
ops::BackendOptions training_backend(const TrainingOptions& options, at::Device device);

// A model with its gradients, optimizer and EMA: one batch in, one update out.
class Updater {
 public:
  // With `ranks`, this one computes its share of each batch, and all end with the same gradient.
  Updater(Transformer model, const TrainingOptions& options, Ranks* ranks = nullptr);

  // Leaves the gradient of the batch's mean loss in the parameters, however many micro-batches that
  // takes. Dropout depends on the seed and `step` alone, so a checkpoint needs no generator's
  // state.
  BatchResult compute_gradients(std::span<const Example> batch, int step);

  // The same, followed by the update unless the result is not finite.
  BatchResult update(std::span<const Example> batch, int step, double rate);

  // Whether the weights still give a finite loss.
  bool works_on(const Example& example) const;

  const Transformer& model() const { return model_; }
  // What to validate and keep: the EMA, if there is one.
  NamedTensors kept_weights() const {
    return ema_.defined() ? model_.parameters().views_of(ema_) : model_.weights();
  }
  // What state() puts before the names of those.
  std::string kept_prefix() const { return ema_.defined() ? "average." : "model."; }
  // The tensors themselves, so that a checkpoint can be copied into them.
  NamedTensors state() const;

 private:
  // Adds the gradient of the examples' summed loss over `batch_tokens`, and returns that loss.
  Tensor accumulate(std::span<const Example> examples, int64_t batch_tokens);
  std::vector<Tensor> trained_gradients() const;
  void seed_dropout(int step) const;
  void update_ema(int step);

  Transformer model_;
  TrainingOptions options_;
  Optimizer optimizer_;
  Tensor gradients_;  // flat
  Tensor ema_;        // flat, if there is one
  Ranks* ranks_;
};

}  // namespace tolk
