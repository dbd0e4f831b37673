#include "ops/kernels/attention.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "ops/kernels/gemm.h"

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

// With P the weights and S the scores, dS = P ⊙ (dP - Σ P dP) / √d_k. It takes the place of dP.
// Masked weights are 0, and so is their dS.
void softmax_backward(const Matrix p, const Matrix d_p, float scale) {
  for (int64_t i = 0; i < p.rows; ++i) {
    const Vector expected = all(dot(p.row(i), d_p.row(i), p.columns));
    sweep(p.columns, [&](auto place) HWY_ATTR {
      const Vector centred = hn::Sub(place.load(d_p.row(i)), expected);
      place.store(hn::Mul(hn::Mul(place.load(p.row(i)), all(scale)), centred), d_p.row(i));
    });
  }
}

AttentionRows head_of(const AttentionRows& all, int64_t head, int64_t heads) {
  return {head_of(all.queries, head, heads), head_of(all.keys, head, heads),
          head_of(all.values, head, heads), head_of(all.output, head, heads),
          all.distance_bias.slice_rows({head, head + 1})};
}

// From the dS of softmax_backward(), whose first row is the query at `position`.
void add_bias_gradient(const Matrix& d_bias, int64_t head, int64_t position, const Matrix& d_scores,
                       float scale) {
  const float factor = 1 / scale;
  for (int64_t i = 0; i < d_scores.rows; ++i) {
    for_biases(d_bias, head, position + i, d_scores.columns,
               [&](int64_t key, float& sum) { sum += factor * d_scores.row(i)[key]; });
  }
}

// Calls visit(queries, keys, their weights, room of that size) for one head of a long sequence, a
// block of queries at a time.
void for_blocks_of_weights(const AttentionRows& head, bool causal, const auto& visit) {
  constexpr int64_t kBlockQueries = 96;
  const int64_t stride = round_up(head.keys.rows, kLanes) + kLanes;  // no power of two
  const Matrix room = scratch(2 * kBlockQueries, stride);
  for (int64_t first = 0; first < head.queries.rows; first += kBlockQueries) {
    const Range queries{first, std::min(first + kBlockQueries, head.queries.rows)};
    const Range keys{0, causal ? std::min(queries.end, head.keys.rows) : head.keys.rows};
    const Matrix p{room.data, queries.end - first, keys.end, stride};
    gemm({.a = {head.queries.slice_rows(queries)},
          .b = {.stored = head.keys.slice_rows(keys), .transposed = true},
          .c = p});
    for (int64_t i = 0; i < p.rows; ++i) {
      add_biases(head.distance_bias, 0, first + i, keys.end, score_scale(head.keys, 1), p.row(i));
      softmax(p.row(i), round_up(keys.end, kLanes),
              causal ? std::min(first + i + 1, keys.end) : keys.end, score_scale(head.keys, 1),
              exp_or_zero);
    }
    visit(queries, keys, p, Matrix{room.row(kBlockQueries), p.rows, p.columns, stride});
  }
}

void attend_long(const AttentionRows& head, bool causal) {
  for_blocks_of_weights(head, causal, [&](Range queries, Range keys, Matrix p, Matrix /*room*/) {
    gemm({.a = {p}, .b = {head.values.slice_rows(keys)}, .c = head.output.slice_rows(queries)});
  });
}

void attend_long_backward(const AttentionRows& head, const AttentionRows& d, bool causal) {
  for (const Matrix& sum : {d.keys, d.values}) {
    for (int64_t i = 0; i < sum.rows; ++i) std::fill_n(sum.row(i), sum.columns, 0.0F);
  }
  for_blocks_of_weights(head, causal, [&](Range queries, Range keys, Matrix p, Matrix d_scores) {
    const Matrix d_output = d.output.slice_rows(queries);
    gemm({.a = {d_output},
          .b = {.stored = head.values.slice_rows(keys), .transposed = true},
          .c = d_scores});
    softmax_backward(p, d_scores, score_scale(head.keys, 1));
    add_bias_gradient(d.distance_bias, 0, queries.begin, d_scores, score_scale(head.keys, 1));
    gemm({.a = {d_scores}, .b = {head.keys.slice_rows(keys)}, .c = d.queries.slice_rows(queries)});
    gemm({.a = {.stored = d_scores, .transposed = true},
          .b = {head.queries.slice_rows(queries)},
          .c = d.keys.slice_rows(keys),
          .accumulate = true});
    gemm({.a = {.stored = p, .transposed = true},
          .b = {d_output},
          .c = d.values.slice_rows(keys),
          .accumulate = true});
  });
}

}  // namespace

void attend(const AttentionRows& rows, int64_t heads, bool causal, float* weights) {
  if (saved_weights(1, rows.keys.rows) == 0) {
    for (int64_t head = 0; head < heads; ++head) attend_long(head_of(rows, head, heads), causal);
    return;
  }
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
      add_biases(rows.distance_bias, head, i, keys, scale, p.row(i));
      softmax(p.row(i), padded, causal ? HWY_MIN(i + 1, keys) : keys, scale, exp_or_zero);
    }
    multiply(as_it_is(p), head_of(rows.values, head, heads), head_of(rows.output, head, heads));
  }
}

// dP = dO Vᵀ, and from dS then dQ = dS K and dK = dSᵀ Q. dV = Pᵀ dO.
void attend_backward(const AttentionRows& rows, const AttentionRows& gradients, int64_t heads,
                     bool causal, float* weights) {
  if (saved_weights(1, rows.keys.rows) == 0) {
    for (int64_t head = 0; head < heads; ++head) {
      attend_long_backward(head_of(rows, head, heads), head_of(gradients, head, heads), causal);
    }
    return;
  }
  const int64_t queries = rows.queries.rows;
  const int64_t padded = round_up(rows.keys.rows, kLanes);
  const int64_t d_v = rows.values.columns / heads;
  const Matrix room = scratch(rows.values.columns + queries, padded);
  const Matrix values_t = transpose_padded(rows.values, room);
  const Matrix d_scores = room.slice_rows({values_t.rows, room.rows});
  for (int64_t head = 0; head < heads; ++head) {
    const auto of_head = [&](const Matrix& matrix)
                             HWY_ATTR { return head_of(matrix, head, heads); };
    const Matrix p{weights + (head * queries * padded), queries, padded, padded};
    const Matrix d_output = of_head(gradients.output);
    multiply(as_it_is(d_output), values_t.slice_rows({head * d_v, (head + 1) * d_v}), d_scores);
    softmax_backward(p, d_scores, score_scale(rows.keys, heads));
    add_bias_gradient(gradients.distance_bias, head, 0, d_scores, score_scale(rows.keys, heads));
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
                        bool causal, float* weights) {
  HWY_DYNAMIC_DISPATCH(attend_backward)(rows, gradients, heads, causal, weights);
}

}  // namespace tolk::kernels
#endif
