#include "base/machine.h"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <thread>

#include "base/files.h"

namespace tolk {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

std::vector<int> cpus_in_affinity_mask() {
  cpu_set_t mask;
  const bool is_known = sched_getaffinity(0, sizeof(mask), &mask) == 0;
  const int count = is_known ? CPU_SETSIZE : static_cast<int>(std::thread::hardware_concurrency());
  std::vector<int> cpus;
  for (int cpu = 0; cpu < count; ++cpu) {
    if (!is_known || CPU_ISSET(cpu, &mask)) cpus.push_back(cpu);
  }
  return cpus;
}

fs::path folder_of_cpu(const fs::path& root, int cpu) {
  return root / fmt::format("sys/devices/system/cpu/cpu{}", cpu);
}

// Two hardware threads of one core share its multipliers, so they count once.
int cores_in_affinity_mask(const fs::path& root) {
  std::set<std::string> cores;
  for (const int cpu : cpus_in_affinity_mask()) {
    std::string siblings = std::to_string(cpu);
    std::ifstream(folder_of_cpu(root, cpu) / "topology/thread_siblings_list") >> siblings;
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

std::vector<std::vector<int>> cache_domains(const fs::path& root) {
  std::map<std::tuple<int, std::string, int>, std::vector<int>> domains;
  for (const int cpu : cpus_in_affinity_mask()) {
    const fs::path folder = folder_of_cpu(root, cpu);
    int socket = 0;
    std::string node;
    int first_of_cache = 0;
    std::ifstream(folder / "topology/physical_package_id") >> socket;
    std::ifstream(folder / "cache/index3/shared_cpu_list") >> first_of_cache;
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(folder, absent)) {
      if (entry.path().filename().string().starts_with("node")) node = entry.path().filename();
    }
    domains[{socket, node, first_of_cache}].push_back(cpu);
  }
  std::vector<std::vector<int>> in_order;
  in_order.reserve(domains.size());
  for (auto& [place, cpus] : domains) in_order.push_back(std::move(cpus));
  return in_order;
}

void run_only_on(const std::vector<int>& cpus) {
  cpu_set_t mask{};
  for (const int cpu : cpus) CPU_SET(cpu, &mask);
  sched_setaffinity(0, sizeof(mask), &mask);  // if this is forbidden, only speed suffers
}

double usable_memory(const fs::path& root) {
  const auto installed = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE));
  return std::min(installed, container_limit(root, memory_limit_of));
}

}  // namespace tolk
