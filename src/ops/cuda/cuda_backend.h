#pragma once

#include "ops/backend.h"

// The GPU's forms of the operations. They are LibTorch's own fused ones, so no CUDA compiler is
// needed, and none of them waits for the GPU.
namespace tolk::ops::cuda {

class CudaBackend : public Backend {
 public:
  using Backend::Backend;

  Tensor attention(const AttentionInputs& inputs, const Sequences& of_queries,
                   const Sequences& of_keys, Mask mask) const override;
  Loss output_loss(const Tensor& states, const Tensor& weight, const Tensor& labels,
                   const LossOptions& options) const override;
  void adam_update(const std::vector<AdamTensors>& parameters, const AdamStep& step,
                   const UpdateGate& gate) const override;
};

}  // namespace tolk::ops::cuda
