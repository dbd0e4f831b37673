#pragma once

// ATen alone: <torch/torch.h> takes three times as long to compile.
#include <ATen/ATen.h>
#include <ATen/EmptyTensor.h>
#include <ATen/core/grad_mode.h>

#include <algorithm>
#include <span>

namespace tolk {

using at::Tensor;

// From pinned memory, since a copy from any other may wait for the GPU's earlier work.
inline Tensor send(const Tensor& on_host, at::Device device) {
  if (device.is_cpu()) return on_host;
  return at::empty_like(on_host, on_host.options().pinned_memory(true))
      .copy_(on_host)
      .to(device, on_host.scalar_type(), /*non_blocking=*/true);
}

// As at::tensor, which takes several times as long, and a decoding step makes many.
Tensor index_tensor(const std::ranges::sized_range auto& indices, at::Device device) {
  const Tensor tensor = at::detail::empty_cpu({std::ssize(indices)}, at::kLong);
  std::ranges::copy(indices, tensor.data_ptr<int64_t>());
  return send(tensor, device);
}

}  // namespace tolk
