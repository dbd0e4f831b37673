#pragma once

#include "ops/runtime.h"
#include "train/plan/plan.h"

namespace tolk {

// Starts the run in `out`, or resumes it. False if a signal stopped it; it is then saved. Under
// mpirun every rank calls this, and only the one that has something to report fails.
bool train(const Request& request, const Path& out, RuntimeOptions runtime);

}  // namespace tolk
