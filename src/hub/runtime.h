#pragma once

#include <c10/core/Device.h>

#include <string>

namespace tolk {

struct RuntimeOptions {
  std::string device = "cpu";  // "cpu", "cuda" or "cuda:N"
  int threads = 0;             // 0: the cores that this process may use
};

// Sets LibTorch's threads and memory up for this process, and checks that the device is there.
c10::Device start_runtime(const RuntimeOptions& options);

// After work whose memory the model will not use again.
void release_freed_memory();

}  // namespace tolk
