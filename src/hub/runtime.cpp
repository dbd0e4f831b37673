#include "hub/runtime.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <malloc.h>

#include <limits>
#include <regex>
#include <utility>

#include "base/error.h"
#include "base/machine.h"

namespace tolk {

void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
  mallopt(M_TOP_PAD, 64 << 20);  // other threads' heaps are given back unless this is their size
#endif
}

c10::Device start_runtime(const RuntimeOptions& options) {
  if (!std::regex_match(options.device, std::regex(R"(cpu|cuda(:(0|[1-9]\d?))?)"))) {
    refuse("--device must be cpu, cuda or cuda:N, not '{}'", options.device);
  }
  const c10::Device device(options.device);
  if (device.is_cuda() &&
      (!at::hasCUDA() || std::cmp_greater_equal(int{device.index()}, at::getNumGPUs()))) {
    refuse(
        "--device {}: no such GPU, or tolk was built without CUDA (see docs/building.md); "
        "use --device cpu",
        options.device);
  }
  at::set_num_threads(options.threads > 0 ? options.threads : usable_cores());
  // cuDNN's attention builds a plan for each new shape, and nearly every batch has one.
  if (device.is_cuda()) at::globalContext().setSDPUseCuDNN(false);
  return device;
}

void release_freed_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace tolk
