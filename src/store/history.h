#pragma once

#include "config/options.h"

namespace tolk {

using Curve = std::vector<std::pair<double, double>>;

// One field of a run's metrics.jsonl, by step. Empty if there is no such file, as in a model
// folder.
Curve read_curve(const Path& run, const std::string& field);

}  // namespace tolk
