#pragma once

#include <c10/core/Device.h>
#include <c10/core/ScalarType.h>

#include "base/runtime_options.h"

namespace tolk {

// Sets LibTorch's threads up for this process, and checks that the device is there.
c10::Device start_runtime(const RuntimeOptions& options);

// Most CPUs, and older GPUs than Ampere, only emulate bf16, and are then slower than in fp32.
bool has_bf16(c10::Device device);
// In bytes.
double free_memory(c10::Device gpu);

// `name` is auto, fp32, bf16 or fp16. auto is fp16 on a GPU: all have it, and its logits are eight
// times as fine as bf16's.
c10::ScalarType decoding_precision(const std::string& name, c10::Device device);

}  // namespace tolk
