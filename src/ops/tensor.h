#pragma once

// ATen alone: <torch/torch.h> takes three times as long to compile.
#include <ATen/ATen.h>
#include <ATen/EmptyTensor.h>
#include <ATen/core/grad_mode.h>

#include <algorithm>
#include <span>

namespace tolk {

using at::Tensor;

// As at::tensor, which takes several times as long, and a decoding step makes many.
inline Tensor index_tensor(std::span<const int64_t> indices, at::Device device) {
  const Tensor tensor = at::detail::empty_cpu({std::ssize(indices)}, at::kLong);
  std::ranges::copy(indices, tensor.data_ptr<int64_t>());
  return device.is_cpu() ? tensor : tensor.to(device, at::kLong, /*non_blocking=*/true);
}

}  // namespace tolk
