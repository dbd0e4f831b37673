#pragma once

#include "config/options.h"

namespace tolk {

// `name` under `folder` if that exists, or else the shipped preset or sweep that it names, with or
// without .yaml. Refuses a bare name that is neither, listing them.
Path find_config(const Path& name, const Path& folder = {});

}  // namespace tolk
