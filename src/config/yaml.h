#pragma once

#include <yaml-cpp/yaml.h>

#include "config/settings.h"

// For files that hold more than settings.
namespace tolk {

// Refuses anything but a map, or nothing at all.
YAML::Node load_yaml(const Path& file);

// Those of a map in `file`, after those of the file that it `extends`.
Settings settings_in(const YAML::Node& map, const Path& file);

}  // namespace tolk
