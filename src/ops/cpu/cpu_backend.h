#pragma once

#include "ops/backend.h"

// The CPU forms of the operations. They check shapes, allocate, and tell autograd the gradient.
// threaded/ divides the work, and ops/kernels/ does the arithmetic.
namespace tolk::ops::cpu {

class CpuBackend : public Backend {
 public:
  using Backend::Backend;

  SharedWeights store(const Tensor& matrix, WeightArena& arena) const override;
  SharedWeights store_int8(const Quantized& matrix, WeightArena& arena) const override;
  int weight_bits() const override;
  bool is_faster_in_bf16() const override;
  Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias,
                Activation activation) const override;
  Tensor embedding(const Tensor& table, const Tensor& indices) const override;
  Tensor dropout(const Tensor& x, const Dropout& dropout) const override;
  SumAndNorm add_norm(const Tensor& residual, const Tensor& update, const Dropout& dropout,
                      const Norm& norm) const override;
  Tensor rope(const Tensor& x, const Tensor& angles, int64_t heads) const override;
  Tensor attention(const AttentionInputs& inputs, const Sequences& of_queries,
                   const Sequences& of_keys, Mask mask) const override;
  Tensor window_attention(const AttentionInputs& inputs, const Sequences& sequences, Mask mask,
                          Window window) const override;
  Tensor delta_rule(const DeltaInputs& inputs, const Sequences& sequences) const override;
  bool follows_slots() const override { return true; }
  Tensor cached_attention(const AttentionInputs& inputs, const Tensor& slots,
                          const Sequences& of_slots) const override;
  void store_rows(const Tensor& cache, const Tensor& slots, const Tensor& rows) const override;
  TokenScores score_tokens(const Tensor& logits, const TokenQuery& query) const override;
  Loss output_loss(const Tensor& states, const Tensor& weight, const Tensor& labels,
                   const LossOptions& options) const override;
  void adam_update(const std::vector<AdamTensors>& parameters, const AdamStep& step,
                   const UpdateGate& gate) const override;
  void muon_update(const std::vector<MuonTensors>& matrices, const MuonStep& step,
                   const UpdateGate& gate) const override;
  Tensor total_norm(const std::vector<Tensor>& tensors) const override;
};

}  // namespace tolk::ops::cpu
