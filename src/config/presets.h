#pragma once

#include "config/options.h"

namespace tolk {

// `name` under `folder` if that exists, or else the shipped preset or sweep that it names, with or
// without .yaml. Refuses a bare name that is neither, listing them.
Path find_config(const Path& name, const Path& folder = {});

// Where a preset that has changed keeps its earlier version.
inline Path replaced_file(const Path& file) {
  return file.parent_path() / "v1" / (file.stem().string() + "-v1.yaml");
}

}  // namespace tolk
