#pragma once

#include "train/plan/passes.h"

namespace tolk {

// Without building the model. The vocabulary is config.tokenizer's.
double count_parameters(const Config& config);

// Takes fewer tokens at once, if it may, until training fits in `bytes`. Refuses,
// with the estimate, a model that cannot fit.
void fit_to_memory(Config& config, Workers workers, double bytes, bool may_shorten);

}  // namespace tolk
