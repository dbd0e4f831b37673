#pragma once

#include "config/settings.h"

namespace tolk {

// A sweep file; see docs/experiments.md.
struct Sweep {
  struct Variant {
    std::string name;
    Settings settings;  // the base's, and then its own
    std::vector<int> seeds;
  };

  std::vector<Variant> variants;  // the base comes first
  Path test_source;               // without these, the base's validation set
  Path test_reference;
  std::vector<int> length_limits;
};

// `overrides` apply to the base.
Sweep read_sweep(const Path& file, const Settings& overrides);

}  // namespace tolk
