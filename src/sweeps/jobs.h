#pragma once

#include "sweeps/comparison.h"
#include "sweeps/sweep.h"

namespace tolk {

// One variant with one seed.
struct Job {
  size_t variant;
  Settings settings;
  Path run;
  std::vector<std::string> inherited{};  // overrides; see inherit_rules()
  std::optional<Trial> trial{};
  std::string error{};

  Path beside_run(const char* suffix) const { return run.string() + suffix; }
};

std::vector<Job> list_jobs(const Sweep& sweep, const Path& folder);

}  // namespace tolk
