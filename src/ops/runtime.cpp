#include "ops/runtime.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>

#include <ATen/DeviceAccelerator.h>
#include <dlfcn.h>
#include <regex>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/machine.h"
#include "ops/backend.h"
#include "ops/cuda/self_check.h"

namespace tolk {

c10::Device start_runtime(const RuntimeOptions& options) {
  if (!std::regex_match(options.device, std::regex(R"(cpu|cuda(:(0|[1-9]\d?))?)"))) {
    refuse("--device must be cpu, cuda or cuda:N, not '{}'", options.device);
  }
  const c10::Device device(options.device);
  // LibTorch's CUDA half registers itself when it is loaded. The wheel does not link it, so that it
  // also runs with a PyTorch that has none.
  if (device.is_cuda() && dlopen("libtorch_cuda.so", RTLD_NOW | RTLD_GLOBAL) == nullptr &&
      !at::hasCUDA()) {
    refuse("--device {}: no such GPU, as this LibTorch has no CUDA ({}); see docs/gpu.md",
           options.device, dlerror());  // NOLINT(concurrency-mt-unsafe): glibc's is per thread
  }
  if (device.is_cuda() &&
      (!at::hasCUDA() || std::cmp_greater_equal(int{device.index()}, at::getNumGPUs()))) {
    refuse(
        "--device {}: no such GPU, or this LibTorch has no CUDA (see docs/gpu.md); "
        "use --device cpu",
        options.device);
  }
  at::set_num_threads(options.threads > 0 ? options.threads : usable_cores());
  // cuDNN's attention builds a plan for each new shape, and nearly every batch has one.
  if (device.is_cuda()) at::globalContext().setSDPUseCuDNN(false);
  ops::cuda::set_notice_handler([](const std::string& text) { log::warn("{}", text); });
  // With its index, since each thread has a current GPU of its own.
  return device.is_cuda() ? at::empty({1}, device).device() : device;
}

// Of a GPU, LibTorch tells this only through CUDA's headers, so the driver is asked.
bool has_bf16(c10::Device device) {
  if (device.is_cpu()) return ops::make_backend({})->is_faster_in_bf16();
  constexpr int kComputeCapabilityMajor = 75;
  constexpr int kAmpere = 8;
  void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  int major = 0;
  if (driver == nullptr || reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"))(0) != 0 ||
      reinterpret_cast<int (*)(int*, int, int)>(dlsym(driver, "cuDeviceGetAttribute"))(
          &major, kComputeCapabilityMajor, std::max(int{device.index()}, 0)) != 0) {
    return false;
  }
  return major >= kAmpere;
}

double free_memory(c10::Device gpu) {
  const c10::DeviceIndex index = at::empty({1}, gpu).device().index();  // which also starts CUDA
  at::accelerator::emptyCache();
  return static_cast<double>(at::accelerator::getMemoryInfo(index).first);
}

c10::ScalarType decoding_precision(const std::string& name, c10::Device device) {
  if (name == "auto") return device.is_cuda() ? at::kHalf : at::kFloat;
  if (name == "fp32") return at::kFloat;
  if (name != "bf16" && name != "fp16") {
    refuse("--precision must be auto, fp32, bf16 or fp16, not '{}'", name);
  }
  if (!device.is_cuda()) refuse("--precision {} is for a GPU; on a CPU, --int8 is faster", name);
  return name == "bf16" ? at::kBFloat16 : at::kHalf;
}

}  // namespace tolk
