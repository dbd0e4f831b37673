#pragma once

#include <atomic>
#include <cstdint>

// Two GPUs for a LibTorch without CUDA: link this library, or preload it, and `cuda` is a device.
// Its memory is the host's and its operations are the CPU's, but it refuses tensors from another
// device as CUDA does, and counts what would cost time there. It shows nothing of real kernels.
namespace tolk::test {

struct SimulatedGpu {
  std::atomic<int64_t> operations;  // that launch a kernel
  std::atomic<int64_t> waits;       // of the host for the GPU
  std::atomic<int64_t> bytes_to_host;
  std::atomic<int64_t> bytes_to_gpu;
  std::atomic<int64_t> bytes_written;  // into new tensors
  std::atomic<int64_t> bytes_held;
  std::atomic<int64_t> flash_attentions;

  std::atomic<int64_t> memory;  // $SIMULATED_GPU_MIB, or 16 GiB
  // $SIMULATED_GPU_GENERATION, or 9. Flash attention and bf16 came with 8.
  std::atomic<int> generation;
  std::atomic<bool> has_wrong_attention;  // as a fused kernel might
};

__attribute__((visibility("default"))) SimulatedGpu& simulated_gpu();

}  // namespace tolk::test
