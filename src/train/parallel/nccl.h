#pragma once

#include <string>

#include "ops/tensor.h"

namespace tolk {

// Collectives from GPU to GPU, on a stream of their own so that they overlap the backward pass.
// Each starts once the work queued so far is done. Tensors are contiguous, and fp32 or fp64.
class Nccl {
 public:
  // It comes with LibTorch's CUDA builds, and is looked up in the process, so the build needs no
  // CUDA headers.
  static bool is_available();
  // One rank makes the id, and all then join under it.
  static std::string new_id();
  Nccl(const std::string& id, int rank, int count, at::Device device);
  Nccl(const Nccl&) = delete;
  Nccl& operator=(const Nccl&) = delete;
  ~Nccl();

  void reduce(const Tensor& tensor, int root);
  void all_reduce(const Tensor& tensor);
  void broadcast(const Tensor& tensor, int root);
  // Makes later work on the GPU wait for these. The host does not wait.
  void join();

 private:
  void start(const auto& collective);

  at::Stream stream_;
  void* communicator_ = nullptr;
};

}  // namespace tolk
