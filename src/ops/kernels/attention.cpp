#include "ops/kernels/attention.h"

#include <algorithm>
#include <cmath>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/kernels/attention.cpp"
#include <hwy/foreach_target.h>

#include "ops/kernels/small_gemm-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernels::HWY_NAMESPACE {
namespace {

// Valid until this thread's next call.
Matrix scratch(int64_t rows, int64_t columns) {
  thread_local std::vector<float> memory;
  if (std::ssize(memory) < rows * columns) memory.resize(rows * columns);
  return {memory.data(), rows, columns, columns};
}

Matrix head_of(const Matrix& matrix, int64_t head, int64_t heads) {
  const int64_t width = matrix.columns / heads;
  return matrix.slice_columns({head * width, (head + 1) * width});
}

float score_scale(const Matrix& keys, int64_t heads) {
  const int64_t d_k = keys.columns / heads;
  return 1 / std::sqrt(static_cast<float>(d_k));
}

// bᵀ into `room`, with zeros in the columns that pad it.
Matrix transpose_padded(const Matrix& b, const Matrix& room) {
  const Matrix result = room.slice_rows({0, b.columns});
  std::fill_n(result.data, result.rows * result.stride, 0.0F);
  transpose(b, result);
  return result;
}

}  // namespace

void attend(const AttentionRows& rows, int64_t heads, bool causal, float* weights) {
  const int64_t queries = rows.queries.rows;
  const int64_t keys = rows.keys.rows;
  const int64_t padded = round_up(keys, kLanes);
  const int64_t d_k = rows.keys.columns / heads;
  const float scale = score_scale(rows.keys, heads);
  const Matrix keys_t = transpose_padded(rows.keys, scratch(rows.keys.columns, padded));
  for (int64_t head = 0; head < heads; ++head) {
    const Matrix p{weights + (head * queries * padded), queries, padded, padded};
    multiply(as_it_is(head_of(rows.queries, head, heads)),
             keys_t.slice_rows({head * d_k, (head + 1) * d_k}), p);
    for (int64_t i = 0; i < queries; ++i) {
      softmax(p.row(i), padded, causal ? HWY_MIN(i + 1, keys) : keys, scale, exp_or_zero);
    }
    multiply(as_it_is(p), head_of(rows.values, head, heads), head_of(rows.output, head, heads));
  }
}

// With P the weights and S the scores: dP = dO Vᵀ, dS = P ⊙ (dP - Σ P dP) / √d_k, and then
// dQ = dS K, dK = dSᵀ Q and dV = Pᵀ dO. Masked weights are 0, and so is their dS.
void attend_backward(const AttentionRows& rows, const AttentionRows& gradients, int64_t heads,
                     float* weights) {
  const int64_t queries = rows.queries.rows;
  const int64_t padded = round_up(rows.keys.rows, kLanes);
  const int64_t d_v = rows.values.columns / heads;
  const Vector scale = all(score_scale(rows.keys, heads));
  const Matrix room = scratch(rows.values.columns + queries, padded);
  const Matrix values_t = transpose_padded(rows.values, room);
  const Matrix d_scores = room.slice_rows({values_t.rows, room.rows});
  for (int64_t head = 0; head < heads; ++head) {
    const auto of_head = [&](const Matrix& matrix)
                             HWY_ATTR { return head_of(matrix, head, heads); };
    const Matrix p{weights + (head * queries * padded), queries, padded, padded};
    const Matrix d_output = of_head(gradients.output);
    multiply(as_it_is(d_output), values_t.slice_rows({head * d_v, (head + 1) * d_v}), d_scores);
    for (int64_t i = 0; i < queries; ++i) {
      const Vector expected = all(dot(p.row(i), d_scores.row(i), padded));
      sweep(padded, [&](auto place) HWY_ATTR {
        const Vector centred = hn::Sub(place.load(d_scores.row(i)), expected);
        place.store(hn::Mul(hn::Mul(place.load(p.row(i)), scale), centred), d_scores.row(i));
      });
    }
    multiply(as_it_is(d_scores), of_head(rows.keys), of_head(gradients.queries));
    multiply(transposed(d_scores), of_head(rows.queries), of_head(gradients.keys));
    multiply(transposed(p), d_output, of_head(gradients.values));
  }
}

}  // namespace tolk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernels {

HWY_EXPORT(attend);
HWY_EXPORT(attend_backward);

void attention(const AttentionRows& rows, int64_t heads, bool causal, float* weights) {
  HWY_DYNAMIC_DISPATCH(attend)(rows, heads, causal, weights);
}

void attention_backward(const AttentionRows& rows, const AttentionRows& gradients, int64_t heads,
                        float* weights) {
  HWY_DYNAMIC_DISPATCH(attend_backward)(rows, gradients, heads, weights);
}

}  // namespace tolk::kernels
#endif
