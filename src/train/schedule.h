#pragma once

#include "config/options.h"

namespace tolk {

// Section 5.3 of the paper, or a linear decay. Steps count from 1.
double learning_rate(const Config& config, int step);

}  // namespace tolk
