#pragma once

#include <torch/csrc/autograd/custom_function.h>

#include "ops/adam.h"
#include "ops/add_norm.h"
#include "ops/attention.h"
#include "ops/delta_rule.h"
#include "ops/linear.h"
#include "ops/muon.h"
#include "ops/output_loss.h"
#include "ops/top_tokens.h"
#include "ops/weights.h"

// The CPU forms of the operations in ops/. They allocate, and tell autograd the gradient.
// threaded/ divides the work, and ops/kernels/ does the arithmetic.
namespace tolk::ops::cpu {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

Tensor attention(const AttentionInputs& inputs, const Sequences& of_queries,
                 const Sequences& of_keys, Mask mask);
Tensor cached_attention(const AttentionInputs& inputs, const Tensor& slots,
                        const Sequences& of_slots);
void store_rows(const Tensor& cache, const Tensor& slots, const Tensor& rows);
Tensor delta_rule(const DeltaInputs& inputs, const Sequences& sequences);
// Into `spare`, which is replaced if it is too small.
SharedWeights pack(const Tensor& matrix, Tensor& spare);
SharedWeights pack(const Quantized& matrix, Tensor& spare);
Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias, Activation activation);
Tensor rope(const Tensor& x, const Tensor& rope_angles, int64_t heads);
Tensor dropout(const Tensor& x, double rate);
SumAndNorm add_norm(const Tensor& residual, const Tensor& update, double dropout_rate,
                    const NormWeights& norm);
Loss output_loss(const Tensor& states, const Tensor& weight, const Tensor& labels,
                 const LossOptions& options);
void adam_update(const std::vector<AdamTensors>& parameters, const AdamStep& step);
void muon_update(const std::vector<MuonTensors>& matrices, const MuonStep& step);
double total_norm(const std::vector<Tensor>& tensors);
TopTokens top_tokens(const Tensor& logits, int64_t count);

}  // namespace tolk::ops::cpu
