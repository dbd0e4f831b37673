#pragma once

// ATen alone: <torch/torch.h> takes three times as long to compile.
#include <ATen/ATen.h>
#include <ATen/core/grad_mode.h>

namespace tolk {

using at::Tensor;

}  // namespace tolk
