#include "ops/backend.h"

#include "ops/cpu/cpu_backend.h"

namespace tolk::ops {

SharedBackend make_backend(const BackendOptions& options) {
  if constexpr (kHasKernels) {
    if (options.device.is_cpu() && !options.plain) {
      if (options.precision == at::kFloat) return std::make_shared<cpu::CpuBackend>(options);
      if (options.precision == at::kBFloat16) return std::make_shared<cpu::CpuBf16Backend>(options);
    }
  }
  return std::make_shared<Backend>(options);
}

}  // namespace tolk::ops
