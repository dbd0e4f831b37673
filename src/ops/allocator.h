#pragma once

#include <c10/core/Allocator.h>

namespace tolk::ops {

// In place of LibTorch's allocator for the CPU. That calls posix_memalign(), which in glibc cuts
// slivers from each block, so that a freed one is too small for the next tensor of its size.
c10::Allocator& reusing_allocator();

}  // namespace tolk::ops
