#pragma once

#include <cstdint>

#include "config/options.h"

namespace tolk {

// From the options alone, so that a model too large to build can be counted. Both take the
// vocabulary from config.tokenizer.
double count_parameters(const Config& config);
// Weights, gradients, optimizer state and the activations of one pass.
double training_bytes(const Config& config, int pass_tokens);

}  // namespace tolk
