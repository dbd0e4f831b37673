#pragma once

#include "config/options.h"

namespace tolk {

// Writes a model with the mean weights of these models, runs and checkpoint files. All but its
// weights is the first one's.
void average_models(const std::vector<Path>& inputs, const Path& out);

}  // namespace tolk
