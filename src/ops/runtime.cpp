#include "ops/runtime.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <omp.h>

#include <regex>
#include <utility>

#include "base/error.h"
#include "base/machine.h"

namespace tolk {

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

void set_own_threads(int count) {
  // A thread's first operation would reset the count. LibTorch and this program each note that
  // for themselves, hence both calls.
  at::internal::lazy_init_num_threads();
  if (at::get_num_threads() != count) omp_set_num_threads(count);
}

}  // namespace tolk
