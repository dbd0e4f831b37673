#include "train/plan/model_size.h"

#include <algorithm>

#include "base/error.h"
#include "model/transformer.h"

namespace tolk {
namespace {

// Weights, optimizer state, and each group's gradients and activations.
double training_bytes(const Config& config, Passes passes, bool on_cpu) {
  const ModelOptions& model = config.model;
  const TrainingOptions& training = config.training;
  const double copies = passes.groups + 3 + (training.moving_average > 0 ? 1 : 0) +
                        (training.relative_rate || training.keep_start > 0 ? 1 : 0) +
                        (training.keep_start > 0 ? 1 : 0);
  const double attention =
      (2.0 * model.heads * (model.key_width() + model.value_width())) + (2.0 * model.d_model);
  const double feed_forward = model.d_ff + (2.0 * model.d_model);
  // A GPU has a quarter of the logits twice in 16 bits, or for R-Drop several copies of them all.
  const double logits =
      on_cpu ? 0 : config.tokenizer.vocab_size * (config.training.r_drop > 0 ? 5 : 0.25);
  const double per_token = (model.encoder_layers * (attention + feed_forward)) +
                           (model.decoder_layers * (2 * attention + feed_forward)) + logits;
  const double tokens = (config.training.r_drop > 0 ? 2.0 : 1) * passes.tokens_at_once();
  return sizeof(float) * ((copies * count_parameters(config)) + (tokens * per_token));
}

}  // namespace

double count_parameters(const Config& config) {
  const int size = config.tokenizer.vocab_size;
  return count_parameters(Transformer::list_parameters(config.model, {size, size}));
}

void fit_to_memory(Config& config, Workers workers, double bytes, bool may_shorten) {
  constexpr int kShortestPass = 128;
  constexpr double kGigabyte = 1e9;
  TrainingOptions& options = config.training;
  const bool may_regroup = options.thread_groups == 0;
  while (true) {
    const Passes passes = plan_passes(options, config.model.d_model, workers);
    const double needed = training_bytes(config, passes, workers.on_cpu);
    if (needed <= bytes) return;
    if (may_shorten && passes.tokens_at_once() > kShortestPass) {
      options.micro_batch_tokens = passes.tokens_at_once() / 2;
    } else if (may_regroup && passes.groups > 1) {
      options.thread_groups = passes.groups / 2;
    } else {
      refuse(
          "training this model ({:.0f} million parameters) needs about {:.1f} GB of memory, and "
          "there are {:.1f} GB; {}make it smaller",
          count_parameters(config) / 1e6, needed / kGigabyte, bytes / kGigabyte,
          passes.groups > 1               ? "lower training.thread_groups, or "
          : passes.tokens > kShortestPass ? "lower training.micro_batch_tokens, or "
                                          : "");
    }
  }
}

}  // namespace tolk
