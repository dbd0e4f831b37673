#include "train/model_size.h"

namespace tolk {

double count_parameters(const Config& config) {
  const ModelOptions& model = config.model;
  const double d = model.d_model;
  const double keys = 1.0 * model.heads * model.key_width();
  const double values = 1.0 * model.heads * model.value_width();
  const double norm = 2 * d;
  const double attention = ((d + 1) * (2 * keys + values)) + ((values + 1) * d) + norm;
  const double feed_forward = ((d + 1) * model.d_ff) + ((model.d_ff + 1.0) * d) + norm;
  const int tables = 1 + static_cast<int>(model.tied_embeddings != Tying::all) +
                     static_cast<int>(model.tied_embeddings == Tying::none);
  return (model.encoder_layers * (attention + feed_forward)) +
         (model.decoder_layers * (2 * attention + feed_forward)) +
         (tables * d * config.tokenizer.vocab_size) +
         (model.norm == NormPlacement::pre ? 2 * norm : 0) +
         (model.positions == Positions::learned ? 2 * d * model.max_positions : 0);
}

double training_bytes(const Config& config, int pass_tokens) {
  const ModelOptions& model = config.model;
  const double copies = config.training.moving_average > 0 ? 5 : 4;
  const double attention =
      (2.0 * model.heads * (model.key_width() + model.value_width())) + (2.0 * model.d_model);
  const double feed_forward = model.d_ff + (2.0 * model.d_model);
  const double per_token = (model.encoder_layers * (attention + feed_forward)) +
                           (model.decoder_layers * (2 * attention + feed_forward));
  const double passes = config.training.r_drop > 0 ? 2 : 1;
  return sizeof(float) * (copies * count_parameters(config) + passes * pass_tokens * per_token);
}

}  // namespace tolk
