#pragma once

#include <c10/core/Device.h>

#include "base/runtime_options.h"

namespace tolk {

// Sets LibTorch's threads up for this process, and checks that the device is there.
c10::Device start_runtime(const RuntimeOptions& options);

// By default malloc returns large blocks to the system, and each step would fault them in again.
// This concerns the whole process, so the library leaves it to the program.
void keep_freed_memory();
// After work whose memory the model will not use again.
void release_freed_memory();

}  // namespace tolk
