#pragma once

#include "sweeps/jobs.h"

namespace tolk {

// The sweep's own, or else its base's validation set.
TestSet test_set_of(const Sweep& sweep, const std::vector<Job>& jobs, int reader_version);

// The validation set of located data, be it given or held out. It may be empty.
TestSet validation_set(const DataOptions& data, int seed);
// By the files that it comes from, none of which is read.
std::string describe_validation_set(const DataOptions& data, int seed);

}  // namespace tolk
