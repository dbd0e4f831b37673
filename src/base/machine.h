#pragma once

#include <unistd.h>

#include <filesystem>
#include <vector>

namespace tolk {

// The physical cores that this process may use, under its affinity mask and its container's quota.
// `root` is where /proc and /sys are found.
int usable_cores(const std::filesystem::path& root = "/");

// The logical CPUs of this process's affinity mask, in sets that share a last-level cache and a
// NUMA node, socket by socket.
std::vector<std::vector<int>> cache_domains(const std::filesystem::path& root = "/");

// Keeps the calling thread, and those that it starts later, on these CPUs.
void run_only_on(const std::vector<int>& cpus);

// Of one core, or 0 or less where the system does not say.
inline long l2_cache_bytes() { return sysconf(_SC_LEVEL2_CACHE_SIZE); }

// The bytes of memory of the machine, or of this process's container if that has fewer.
double usable_memory(const std::filesystem::path& root = "/");

}  // namespace tolk
