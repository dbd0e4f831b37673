#pragma once

#include "config/options.h"

namespace tolk {

// Without building the model. The vocabulary is config.tokenizer's.
double count_parameters(const Config& config);

// Tokens in one forward and backward pass.
int pass_tokens(const TrainingOptions& options, bool on_cpu);

// Shortens the passes, if it may, until training on a CPU fits in `bytes`. Refuses,
// with the estimate, a model that cannot fit.
void fit_to_memory(Config& config, double bytes, bool may_shorten);

}  // namespace tolk
