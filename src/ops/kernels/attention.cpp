#include "ops/kernels/attention.h"

#include <algorithm>
#include <array>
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

enum Room : uint8_t { kWeights, kQueries, kOutput, kQueryGradients, kRooms };

// Valid until this thread's next call for that room.
Matrix scratch(Room room, int64_t rows, int64_t columns) {
  thread_local std::array<std::vector<float>, kRooms> rooms;
  std::vector<float>& memory = rooms[room];
  if (std::ssize(memory) < rows * columns) memory.resize(rows * columns);
  return {memory.data(), rows, columns, columns};
}

void clear(const Matrix& matrix) {
  for (int64_t i = 0; i < matrix.rows; ++i) std::fill_n(matrix.row(i), matrix.columns, 0.0F);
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

// One head of one sentence. Under routing, it works on copies of the rows that chose it.
class Head {
 public:
  Head(int64_t number, int64_t heads, const AttentionMask& mask)
      : number_(number), heads_(heads), mask_(mask) {
    if (mask.routing.columns == 0) return;
    thread_local std::vector<int64_t> positions;
    positions.resize(mask.routing.rows + 1);
    for (int64_t i = 0; i < mask.routing.rows; ++i) {
      positions[chosen_] = i;
      chosen_ += is_routed_to(mask.routing, i, number) ? 1 : 0;
    }
    positions_ = positions.data();
  }

  // Its columns.
  Matrix of(const Matrix& all) const { return head_of(all, number_, heads_); }
  // For a matrix with a row for each query: its part to read, or to write and then put back.
  Matrix gather(const Matrix& all, Room room) const {
    const Matrix own = room_for(all, room);
    for (int64_t i = 0; i < chosen_; ++i) copy_row(of(all).row(position(i)), own.row(i), own);
    return own;
  }
  Matrix room_for(const Matrix& all, Room room) const {
    return positions_ == nullptr ? of(all) : scratch(room, chosen_, of(all).columns);
  }
  void scatter(const Matrix& own, const Matrix& all) const {
    for (int64_t i = 0; i < chosen_; ++i) copy_row(own.row(i), of(all).row(position(i)), own);
  }

  Range visible_keys(int64_t query, int64_t keys) const {
    return mask_.visible_keys(number_, position(query), keys);
  }

  // Scores become weights. `p` starts at that query and key.
  void normalise(const AttentionRows& rows, const Matrix p, int64_t query, int64_t key) const {
    const float scale = score_scale(rows.keys, heads_);
    for (int64_t i = 0; i < p.rows; ++i) {
      const auto [begin, end] = visible_keys(query + i, rows.keys.rows);
      add_biases(rows.distance_bias, number_, position(query + i) - key, end - key, scale,
                 p.row(i));
      softmax(p.row(i), round_up(p.columns, kLanes), {begin - key, end - key}, scale, exp_or_zero);
    }
  }

  // dP becomes dS, which is added to the bias's gradient.
  void normalise_backward(const AttentionRows& gradients, const Matrix& p, const Matrix& d_p,
                          int64_t query, int64_t key) const {
    const float scale = score_scale(gradients.keys, heads_);
    softmax_backward(p, d_p, scale);
    const float factor = 1 / scale;
    for (int64_t i = 0; i < d_p.rows; ++i) {
      for_biases(gradients.distance_bias, number_, position(query + i) - key, d_p.columns,
                 [&](int64_t at, float& sum) { sum += factor * d_p.row(i)[at]; });
    }
  }

 private:
  static void copy_row(const float* from, float* to, const Matrix& like) {
    sweep(like.columns, [&](auto place) HWY_ATTR { place.store(place.load(from), to); });
  }
  int64_t position(int64_t query) const {
    return positions_ == nullptr ? query : positions_[query];
  }

  int64_t number_;
  int64_t heads_;
  AttentionMask mask_;
  const int64_t* positions_ = nullptr;  // under routing, of the queries that chose it
  int64_t chosen_ = 0;
};

// Calls visit(queries, keys, their weights, room of that size) for one head of a long sequence, a
// block of queries at a time.
void for_blocks_of_weights(const AttentionRows& rows, const Head& head, const Matrix& own_queries,
                           const auto& visit) {
  constexpr int64_t kBlockQueries = 96;
  const int64_t all_keys = rows.keys.rows;
  const int64_t stride = round_up(all_keys, kLanes) + kLanes;  // no power of two
  const Matrix room = scratch(kWeights, 2 * kBlockQueries, stride);
  for (int64_t first = 0; first < own_queries.rows; first += kBlockQueries) {
    const Range queries{first, std::min(first + kBlockQueries, own_queries.rows)};
    const Range keys{head.visible_keys(first, all_keys).begin,
                     head.visible_keys(queries.end - 1, all_keys).end};
    const Matrix p{room.data, queries.end - first, keys.end - keys.begin, stride};
    gemm({.a = {own_queries.slice_rows(queries)},
          .b = {.stored = head.of(rows.keys).slice_rows(keys), .transposed = true},
          .c = p});
    head.normalise(rows, p, first, keys.begin);
    visit(queries, keys, p, Matrix{room.row(kBlockQueries), p.rows, p.columns, stride});
  }
}

void attend_long(const AttentionRows& rows, const Head& head) {
  const Matrix output = head.room_for(rows.output, kOutput);
  const auto mix = [&](Range queries, Range keys, Matrix p, Matrix /*room*/) {
    gemm({.a = {p}, .b = {head.of(rows.values).slice_rows(keys)}, .c = output.slice_rows(queries)});
  };
  for_blocks_of_weights(rows, head, head.gather(rows.queries, kQueries), mix);
  head.scatter(output, rows.output);
}

void attend_long_backward(const AttentionRows& rows, const AttentionRows& d, const Head& head) {
  clear(head.of(d.keys));
  clear(head.of(d.values));
  const Matrix own_queries = head.gather(rows.queries, kQueries);
  const Matrix d_outputs = head.gather(d.output, kOutput);
  const Matrix d_queries = head.room_for(d.queries, kQueryGradients);
  const auto add_gradients = [&](Range queries, Range keys, Matrix p, Matrix d_scores) {
    const Matrix d_output = d_outputs.slice_rows(queries);
    gemm({.a = {d_output},
          .b = {.stored = head.of(rows.values).slice_rows(keys), .transposed = true},
          .c = d_scores});
    head.normalise_backward(d, p, d_scores, queries.begin, keys.begin);
    gemm({.a = {d_scores},
          .b = {head.of(rows.keys).slice_rows(keys)},
          .c = d_queries.slice_rows(queries)});
    gemm({.a = {.stored = d_scores, .transposed = true},
          .b = {own_queries.slice_rows(queries)},
          .c = head.of(d.keys).slice_rows(keys),
          .accumulate = true});
    gemm({.a = {.stored = p, .transposed = true},
          .b = {d_output},
          .c = head.of(d.values).slice_rows(keys),
          .accumulate = true});
  };
  for_blocks_of_weights(rows, head, own_queries, add_gradients);
  head.scatter(d_queries, d.queries);
}

}  // namespace

void attend(const AttentionRows& rows, int64_t heads, const AttentionMask& mask, float* weights) {
  if (mask.routing.columns > 0) clear(rows.output);
  if (saved_weights(1, rows.keys.rows) == 0) {
    for (int64_t number = 0; number < heads; ++number) attend_long(rows, {number, heads, mask});
    return;
  }
  const int64_t padded = round_up(rows.keys.rows, kLanes);
  const int64_t d_k = rows.keys.columns / heads;
  const Matrix keys_t = transpose_padded(rows.keys, scratch(kWeights, rows.keys.columns, padded));
  for (int64_t number = 0; number < heads; ++number) {
    const Head head(number, heads, mask);
    const Matrix queries = head.gather(rows.queries, kQueries);
    const Matrix output = head.room_for(rows.output, kOutput);
    const Matrix p{weights + (number * rows.queries.rows * padded), queries.rows, padded, padded};
    multiply(as_it_is(queries), keys_t.slice_rows({number * d_k, (number + 1) * d_k}), p);
    head.normalise(rows, p, 0, 0);
    multiply(as_it_is(p), head.of(rows.values), output);
    head.scatter(output, rows.output);
  }
}

// dP = dO Vᵀ, and from dS then dQ = dS K and dK = dSᵀ Q. dV = Pᵀ dO.
void attend_backward(const AttentionRows& rows, const AttentionRows& gradients, int64_t heads,
                     const AttentionMask& mask, float* weights) {
  if (mask.routing.columns > 0) clear(gradients.queries);
  if (saved_weights(1, rows.keys.rows) == 0) {
    for (int64_t number = 0; number < heads; ++number)
      attend_long_backward(rows, gradients, {number, heads, mask});
    return;
  }
  const int64_t padded = round_up(rows.keys.rows, kLanes);
  const int64_t d_v = rows.values.columns / heads;
  const Matrix room = scratch(kWeights, rows.values.columns + rows.queries.rows, padded);
  const Matrix values_t = transpose_padded(rows.values, room);
  for (int64_t number = 0; number < heads; ++number) {
    const Head head(number, heads, mask);
    const Matrix queries = head.gather(rows.queries, kQueries);
    const Matrix d_output = head.gather(gradients.output, kOutput);
    const Matrix d_queries = head.room_for(gradients.queries, kQueryGradients);
    const Matrix p{weights + (number * rows.queries.rows * padded), queries.rows, padded, padded};
    const Matrix d_scores = room.slice_rows({values_t.rows, values_t.rows + queries.rows});
    multiply(as_it_is(d_output), values_t.slice_rows({number * d_v, (number + 1) * d_v}), d_scores);
    head.normalise_backward(gradients, p, d_scores, 0, 0);
    multiply(as_it_is(d_scores), head.of(rows.keys), d_queries);
    multiply(transposed(d_scores), queries, head.of(gradients.keys));
    multiply(transposed(p), d_output, head.of(gradients.values));
    head.scatter(d_queries, gradients.queries);
  }
}

}  // namespace tolk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernels {

HWY_EXPORT(attend);
HWY_EXPORT(attend_backward);

void attention(const AttentionRows& rows, int64_t heads, const AttentionMask& mask,
               float* weights) {
  HWY_DYNAMIC_DISPATCH(attend)(rows, heads, mask, weights);
}

void attention_backward(const AttentionRows& rows, const AttentionRows& gradients, int64_t heads,
                        const AttentionMask& mask, float* weights) {
  HWY_DYNAMIC_DISPATCH(attend_backward)(rows, gradients, heads, mask, weights);
}

}  // namespace tolk::kernels
#endif
