#pragma once

#include <yaml-cpp/yaml.h>

#include <set>

#include "config/settings.h"

// For files that hold more than settings.
namespace tolk {

// Refuses anything but a map, or nothing at all.
YAML::Node load_yaml(const Path& file);

// Keys that are no options, and whose values may be lists.
using ListKeys = std::set<std::string>;

// Those of a map in `file`, after those of the file that it `extends`.
Settings settings_in(const YAML::Node& map, const Path& file, const ListKeys& list_keys);
// Those of a whole file, which may be a preset that has replaced another.
Settings read_settings(const Path& file, const ListKeys& list_keys);

}  // namespace tolk
