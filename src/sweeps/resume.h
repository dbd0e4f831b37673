#pragma once

#include "sweeps/jobs.h"

namespace tolk {

// The sweep in `file`, or its earlier version if `folder` began with that or only that takes the
// overrides.
Sweep read_sweep_for(const Path& folder, const Path& file, const Settings& overrides);

// All of a sweep's runs have one version of a preset, as they are compared with each other.
Sweep with_fitting_preset(Sweep sweep, const Path& folder);

// Runs are compared with each other, so one that begins now takes the precision and the reader that
// the first got, whatever the machine and the release. Returns that reader.
int inherit_rules(std::vector<Job>& jobs, bool on_cpu);

}  // namespace tolk
