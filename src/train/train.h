#pragma once

#include "ops/runtime.h"
#include "train/plan/plan.h"

namespace tolk {

// Gets each line of the run's metrics as it is written, and the run's max_steps.
using MetricsListener = std::function<void(const std::string& json, int max_steps)>;

// Starts the run in `out`, or resumes it. False if a signal stopped it; it is then saved. Under
// mpirun every rank calls this, and only the one that has something to report fails.
bool train(const Request& request, const Path& out, RuntimeOptions runtime,
           const MetricsListener& listener = {});

}  // namespace tolk
