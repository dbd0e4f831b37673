// What LibTorch and tolk ask of the device itself: memory, streams and the driver.
#include <ATen/CPUGeneratorImpl.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <c10/core/CPUAllocator.h>
#include <c10/core/CachingDeviceAllocator.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>

#include <cstdlib>
#include <cstring>

#include "simulated_gpu/simulated_gpu.h"

namespace tolk::test {
namespace {

constexpr int kGpus = 2;
thread_local c10::DeviceIndex current_gpu = 0;

int64_t setting(const char* name, int64_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoll(text) : otherwise;
}

struct Block {
  c10::DataPtr on_host;
  int64_t bytes;
};

struct GpuAllocator final : c10::DeviceAllocator {
  c10::DataPtr allocate(size_t size) override {
    SimulatedGpu& gpu = simulated_gpu();
    const auto bytes = static_cast<int64_t>(size);
    TORCH_CHECK_WITH(OutOfMemoryError, gpu.bytes_held + bytes <= gpu.memory, "CUDA out of memory.");
    gpu.bytes_held += bytes;
    gpu.bytes_written += bytes;
    auto* block = new Block{c10::GetCPUAllocator()->allocate(size), bytes};
    if (size > 0) std::memset(block->on_host.get(), 0xFF, size);  // NaN, until it is written
    const auto release = [](void* context) {
      const std::unique_ptr<Block> owned(static_cast<Block*>(context));
      simulated_gpu().bytes_held -= owned->bytes;
    };
    return {block->on_host.get(), block, release, {c10::kCUDA, current_gpu}};
  }
  void copy_data(void* to, const void* from, size_t bytes) const override {
    std::memcpy(to, from, bytes);
  }
  std::pair<size_t, size_t> getMemoryInfo(c10::DeviceIndex /*device*/) override {
    return {simulated_gpu().memory - simulated_gpu().bytes_held, simulated_gpu().memory};
  }
  bool initialized() override { return true; }
  void emptyCache(c10::MempoolId_t /*pool*/) override {}
  void recordStream(const c10::DataPtr& /*data*/, c10::Stream /*stream*/) override {}
  c10::CachingDeviceAllocator::DeviceStats getDeviceStats(c10::DeviceIndex /*device*/) override {
    return {};
  }
  void resetAccumulatedStats(c10::DeviceIndex /*device*/) override {}
  void resetPeakStats(c10::DeviceIndex /*device*/) override {}
};

// Its blocks are known by having a context that is not their data.
struct PinnedAllocator final : c10::Allocator {
  c10::DataPtr allocate(size_t size) override {
    auto* block = new Block{c10::GetCPUAllocator()->allocate(size), 0};
    return {block->on_host.get(), block, [](void* context) { delete static_cast<Block*>(context); },
            c10::kCPU};
  }
  void copy_data(void* to, const void* from, size_t bytes) const override {
    std::memcpy(to, from, bytes);
  }
};

// All work is done at once, so streams and events have nothing to do.
struct Guard final : c10::impl::DeviceGuardImplInterface {
  c10::DeviceType type() const override { return c10::kCUDA; }
  c10::Device getDevice() const override { return {c10::kCUDA, current_gpu}; }
  void setDevice(c10::Device device) const override { uncheckedSetDevice(device); }
  void uncheckedSetDevice(c10::Device device) const noexcept override {
    if (device.has_index()) current_gpu = device.index();
  }
  c10::Device exchangeDevice(c10::Device device) const override {
    const c10::Device before = getDevice();
    setDevice(device);
    return before;
  }
  c10::DeviceIndex deviceCount() const noexcept override { return kGpus; }
  c10::Stream getStream(c10::Device device) const override {
    return c10::Stream(c10::Stream::DEFAULT, device.has_index() ? device : getDevice());
  }
  c10::Stream getStreamFromGlobalPool(c10::Device device, bool /*is_urgent*/) const override {
    return getStream(device);
  }
  c10::Stream exchangeStream(c10::Stream stream) const override { return stream; }
  void* getStreamNativeHandle(c10::Stream /*stream*/) const override { return nullptr; }
  void record(void** /*event*/, const c10::Stream& /*stream*/, c10::DeviceIndex /*device*/,
              c10::EventFlag /*flag*/) const override {}
  void block(void* /*event*/, const c10::Stream& /*stream*/) const override {}
};

C10_REGISTER_GUARD_IMPL(CUDA, Guard)

}  // namespace

SimulatedGpu& simulated_gpu() {
  static SimulatedGpu gpu{.memory = setting("SIMULATED_GPU_MIB", 16 << 10) << 20,
                          .generation = static_cast<int>(setting("SIMULATED_GPU_GENERATION", 9))};
  return gpu;
}

}  // namespace tolk::test

namespace at {
namespace {

struct CUDAHooks final : CUDAHooksInterface {
  explicit CUDAHooks(CUDAHooksArgs /*none*/) {
    static tolk::test::GpuAllocator allocator;
    c10::SetAllocator(kCUDA, &allocator);
  }
  void init() const override {}
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return true; }
  bool hasCUDA() const override { return true; }
  bool hasPrimaryContext(DeviceIndex /*device*/) const override { return true; }
  int getNumGPUs() const override { return tolk::test::kGpus; }
  DeviceIndex deviceCount() const override { return tolk::test::kGpus; }
  const Generator& getDefaultGenerator(DeviceIndex /*device*/) const override {
    return detail::getDefaultCPUGenerator();
  }
  Allocator* getPinnedMemoryAllocator() const override {
    static tolk::test::PinnedAllocator allocator;
    return &allocator;
  }
};

REGISTER_CUDA_HOOKS(CUDAHooks)

}  // namespace
}  // namespace at

// NOLINTBEGIN(readability-identifier-naming): the driver's names
#pragma GCC visibility push(default)
extern "C" {
int cuInit(unsigned /*flags*/) { return 0; }
int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  *value = tolk::test::simulated_gpu().generation;
  return attribute == 75 ? 0 : 1;
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
