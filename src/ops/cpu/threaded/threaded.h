#pragma once

#include <span>
#include <vector>

#include "ops/kernels/adam.h"
#include "ops/kernels/add_norm.h"
#include "ops/kernels/attention.h"
#include "ops/kernels/delta_rule.h"
#include "ops/kernels/gemm.h"
#include "ops/kernels/logits.h"
#include "ops/kernels/packed.h"
#include "ops/kernels/rows.h"

// The kernels of the same names, on whole batches and all threads. Nothing here knows tensors or
// autograd.
namespace tolk::threaded {

using kernels::AnyMatrix;
using kernels::Matrix;

bool has_amx();
// By the oneDNN in LibTorch, which takes the same tile on AVX-512 BF16.
void multiply_amx_tile(const kernels::AmxTile& tile);
void gemm(const kernels::Gemm& task);
void multiply_packed(const kernels::PackedGemm& task);

void convert(const AnyMatrix& from, const AnyMatrix& to);
// `sums` is overwritten.
void sum_rows(const Matrix& x, float* sums);
void sum_and_round_rows(const Matrix& x, const kernels::Bf16Matrix& rounded, float* sums);
void relu_backward(const AnyMatrix& y, const AnyMatrix& d_y, const AnyMatrix& d_x, float* sums);
void dropout(const Matrix& x, const Matrix& y, const kernels::DropoutMask& mask);
void add_norm(const kernels::AddNormForward& pass, int64_t rows);
// Writes the gain's gradient and then the bias's: [2, width].
void add_norm_backward(const kernels::AddNormBackward& pass, int64_t rows, float* d_weights);
void rope(const kernels::RopeRows& pass);

void smoothed_loss(const kernels::SmoothedLoss& pass);
void top_tokens(const Matrix& logits, const Matrix& log_probs,
                const kernels::MatrixView<int64_t>& tokens);

// Where the sentences of a batch lie among the queries, the keys and the saved attention weights.
struct AttentionLayout {
  std::vector<int64_t> query_offsets;
  std::vector<int64_t> key_offsets;
  int64_t heads;
  kernels::AttentionMask mask;

  // One for each sentence, and then the size of all their weights.
  std::vector<int64_t> weight_offsets() const;
};

// What the backward pass needs. In fp32, the first three are the forward pass's own.
struct SavedAttention {
  AnyMatrix queries;
  AnyMatrix keys;
  AnyMatrix values;
  AnyMatrix weights;  // one row
};

void attention(const kernels::AttentionRows& rows, const AttentionLayout& layout,
               const SavedAttention& saved);
// Reads gradients.output, and writes the other three. So that no two threads add to one number, the
// bias's gradient, if it is wanted, has rows for each sentence's heads.
void attention_backward(const SavedAttention& saved, const Matrix& distance_bias,
                        const kernels::AttentionRows& gradients, const AttentionLayout& layout);
// No query sees more than `longest` slots.
void cached_attention(const kernels::AttentionRows& rows, int64_t heads,
                      const kernels::Slots& visible, const Matrix& routing, int64_t longest);

// All heads side by side, for the sentences between `offsets`.
void delta_rule(const kernels::DeltaRows& rows, std::span<const int64_t> offsets);
void delta_rule_backward(const kernels::DeltaRows& rows, const kernels::DeltaRows& gradients,
                         std::span<const int64_t> offsets);

struct MuonArrays {
  Matrix weight;
  const float* gradient;
  float* momentum;
};

void adam(const kernels::AdamArrays& arrays, const AdamStep& step, int64_t size);
void muon(std::span<const MuonArrays> matrices, const MuonStep& step);
double sum_of_squares(const float* x, int64_t size);

}  // namespace tolk::threaded
