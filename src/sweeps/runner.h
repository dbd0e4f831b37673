#pragma once

#include "base/runtime_options.h"
#include "sweeps/comparison.h"
#include "sweeps/sweep.h"

namespace tolk {

// Trains and evaluates what is not yet done, `jobs` runs at a time. Each is a process of its own,
// so that not even a crash ends the others. Fails if a signal stops it. `folder` is absolute.
Comparison run_sweep(const Sweep& given, const Path& folder, RuntimeOptions runtime, int jobs);

}  // namespace tolk
