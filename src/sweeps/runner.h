#pragma once

#include "base/runtime_options.h"
#include "sweeps/comparison.h"
#include "sweeps/sweep.h"

namespace tolk {

// The sweep in `file`, or its former self if `folder` began with that or only that takes the
// overrides.
Sweep read_sweep_for(const Path& folder, const Path& file, const Settings& overrides);

// Trains and evaluates what is not yet done, `jobs` runs at a time. Each is a process of its own,
// so that not even a crash ends the others. Fails if a signal stops it.
Comparison run_sweep(const Sweep& given, const Path& folder, RuntimeOptions runtime, int jobs);

// The validation set of located data, be it given or held out. It may be empty.
TestSet validation_set(const DataOptions& data, int seed);
// By the files that it comes from, none of which is read.
std::string describe_validation_set(const DataOptions& data, int seed);

}  // namespace tolk
