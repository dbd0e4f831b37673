#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string>

namespace tolk {

// The path of a file in memory that holds these bytes until the next call.
inline std::string memory_file(const uint8_t* data, size_t size) {
  static const int descriptor = memfd_create("input", 0);
  if (ftruncate(descriptor, 0) != 0 || pwrite(descriptor, data, size, 0) < 0) std::abort();
  return "/proc/self/fd/" + std::to_string(descriptor);
}

}  // namespace tolk
