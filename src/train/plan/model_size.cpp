#include "train/plan/model_size.h"

#include <algorithm>

#include "base/error.h"
#include "model/transformer.h"

namespace tolk {
namespace {

// Weights, gradients, optimizer state and the activations of one pass.
double training_bytes(const Config& config) {
  const ModelOptions& model = config.model;
  const double copies = config.training.moving_average > 0 ? 5 : 4;
  const double attention =
      (2.0 * model.heads * (model.key_width() + model.value_width())) + (2.0 * model.d_model);
  const double feed_forward = model.d_ff + (2.0 * model.d_model);
  const double per_token = (model.encoder_layers * (attention + feed_forward)) +
                           (model.decoder_layers * (2 * attention + feed_forward));
  const double tokens = (config.training.r_drop > 0 ? 2.0 : 1) * pass_tokens(config.training, true);
  return sizeof(float) * ((copies * count_parameters(config)) + (tokens * per_token));
}

}  // namespace

double count_parameters(const Config& config) {
  const int size = config.tokenizer.vocab_size;
  return count_parameters(Transformer::list_parameters(config.model, {size, size}));
}

int pass_tokens(const TrainingOptions& options, bool on_cpu) {
  // Enough to keep the device busy; more would only take memory.
  const int enough = (on_cpu ? 2048 : 8192) / (options.r_drop > 0 ? 2 : 1);
  return std::min(options.batch_tokens,
                  options.micro_batch_tokens > 0 ? options.micro_batch_tokens : enough);
}

void fit_to_memory(Config& config, double bytes, bool may_shorten) {
  constexpr int kShortestPass = 128;
  constexpr double kGigabyte = 1e9;
  TrainingOptions& options = config.training;
  while (training_bytes(config) > bytes) {
    if (!may_shorten || pass_tokens(options, true) <= kShortestPass) {
      refuse(
          "training this model ({:.0f} million parameters) needs about {:.1f} GB of memory, and "
          "there are {:.1f} GB; make it smaller",
          count_parameters(config) / 1e6, training_bytes(config) / kGigabyte, bytes / kGigabyte);
    }
    options.micro_batch_tokens = pass_tokens(options, true) / 2;
  }
}

}  // namespace tolk
