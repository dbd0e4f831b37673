#pragma once

#include "base/runtime_options.h"
#include "config/options.h"

namespace tolk {

// Gives each corpus with translate_with the side that it lacks, as a file in the cache. An
// interrupted translation goes on from where it was. `data` has been located.
DataOptions with_synthetic_sides(DataOptions data, const RuntimeOptions& runtime);

}  // namespace tolk
