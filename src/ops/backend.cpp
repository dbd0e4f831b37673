#include "ops/backend.h"

#include "ops/cpu/cpu_backend.h"
#include "ops/cuda/cuda_backend.h"

namespace tolk::ops {

SharedBackend make_backend(const BackendOptions& options) {
  if constexpr (kHasKernels) {
    if (options.device.is_cpu() && !options.plain && options.precision != at::kDouble) {
      return std::make_shared<cpu::CpuBackend>(options);
    }
  }
  if (options.device.is_cuda() && !options.plain)
    return std::make_shared<cuda::CudaBackend>(options);
  return std::make_shared<Backend>(options);
}

}  // namespace tolk::ops
