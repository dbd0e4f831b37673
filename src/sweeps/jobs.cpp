#include "sweeps/jobs.h"

#include <fmt/format.h>

namespace tolk {

std::vector<Job> list_jobs(const Sweep& sweep, const Path& folder) {
  std::vector<Job> jobs;
  for (size_t i = 0; i < sweep.variants.size(); ++i) {
    const auto& [name, settings, seeds] = sweep.variants[i];
    const Path home = folder / "runs" / name;
    if (seeds.empty()) jobs.push_back({i, settings, home / "run"});
    for (const int seed : seeds) {
      jobs.push_back({i, settings, home / fmt::format("seed-{}", seed)});
      jobs.back().settings.push_back(from_command_line("training.seed", std::to_string(seed)));
    }
  }
  return jobs;
}

}  // namespace tolk
