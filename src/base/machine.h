#pragma once

#include <filesystem>

namespace tolk {

// The physical cores that this process may use, under its affinity mask and its container's quota.
// `root` is where /proc and /sys are found.
int usable_cores(const std::filesystem::path& root = "/");

// The bytes of memory of the machine, or of this process's container if that has fewer.
double usable_memory(const std::filesystem::path& root = "/");

}  // namespace tolk
