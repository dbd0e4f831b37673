#include "base/machine.h"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <set>
#include <string>
#include <thread>

#include "base/files.h"

namespace tolk {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

// Two hardware threads of one core share its multipliers, so they count once.
int cores_in_affinity_mask(const fs::path& root) {
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof(mask), &mask) != 0) {
    return static_cast<int>(std::thread::hardware_concurrency());
  }
  std::set<std::string> cores;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (!CPU_ISSET(cpu, &mask)) continue;
    std::string siblings = std::to_string(cpu);
    std::ifstream(root / fmt::format("sys/devices/system/cpu/cpu{}", cpu) /
                  "topology/thread_siblings_list") >>
        siblings;
    cores.insert(siblings);
  }
  return static_cast<int>(cores.size());
}

// In cores. No limit is written "max" in cgroups v2 and -1 in v1.
double quota_of(const fs::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : kUnlimited;
}

double memory_limit_of(const fs::path& group) {
  double bytes = 0;
  if (!(std::ifstream(group / "memory.max") >> bytes)) {
    std::ifstream(group / "memory.limit_in_bytes") >> bytes;
  }
  return bytes > 0 ? bytes : kUnlimited;
}

// The tightest limit on the way from the root to this process's control group.
double container_limit(const fs::path& root, double (*limit_of)(const fs::path&)) {
  double limit = kUnlimited;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {  // id:controllers:/path
    const size_t controllers = line.find(':') + 1;
    const size_t path = line.find(':', controllers);
    if (path == std::string::npos) continue;
    fs::path group = root / "sys/fs/cgroup" / line.substr(controllers, path - controllers);
    limit = std::min(limit, limit_of(group));
    for (const auto& part : fs::path(line.substr(path + 1)).relative_path()) {
      limit = std::min(limit, limit_of(group /= part));
    }
  }
  return limit;
}

}  // namespace

int usable_cores(const fs::path& root) {
  const double cores =
      std::min<double>(cores_in_affinity_mask(root), container_limit(root, quota_of));
  return std::max(1, static_cast<int>(cores));
}

double usable_memory(const fs::path& root) {
  const auto installed = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE));
  return std::min(installed, container_limit(root, memory_limit_of));
}

}  // namespace tolk
