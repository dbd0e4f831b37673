#pragma once

#include <c10/core/Device.h>

#include "base/runtime_options.h"

namespace tolk {

// Sets LibTorch's threads up for this process, and checks that the device is there.
c10::Device start_runtime(const RuntimeOptions& options);

// The intra-op threads of the calling thread's operations. Other threads keep theirs.
void set_own_threads(int count);

}  // namespace tolk
