#pragma once

#include <functional>
#include <string>

#include "ops/backend.h"

// Which fused operations work depends on the GPU, the shapes and LibTorch's build.
namespace tolk::ops::cuda {

using Tensors = std::vector<Tensor>;

struct Trial {
  std::string name;  // of the fused form, with all that its outcome depends on
  std::function<Tensors()> fused;
  std::function<Tensors()> plain;
  at::ScalarType precision;
};

// Whether the two forms agree. A trial runs once in a process, and a failure gives a notice.
bool passes(const Trial& trial);

// Inputs for a trial, in [-1, 1]. They leave the generators alone.
Tensor trial_input(at::IntArrayRef shape, int number, const at::TensorOptions& options);

// The output, and the gradients of a fixed weighting of it.
Tensors with_gradients(const Tensor& output, const Tensors& inputs);

// Where notices go; by default, to standard error.
void set_notice_handler(void (*handler)(const std::string&));

}  // namespace tolk::ops::cuda
