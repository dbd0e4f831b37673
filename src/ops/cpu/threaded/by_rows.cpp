// Kernels whose rows, or elements, all cost the same.
#include <numeric>

#include "ops/cpu/threaded/threaded.h"
#include "ops/cpu/threaded/threads.h"

namespace tolk::threaded {

using kernels::Range;

void convert(const AnyMatrix& from, const AnyMatrix& to) {
  const auto [rows, width] = shape_of(from);
  for_rows(rows, width, [&](Range range) { kernels::convert(from, to, range); });
}

void sum_rows(const Matrix& x, float* sums) {
  sum_over_rows(x.rows, x.columns, sums,
                [&](Range rows, float* share) { kernels::sum_rows(x.slice_rows(rows), share); });
}

void sum_and_round_rows(const Matrix& x, const kernels::Bf16Matrix& rounded, float* sums) {
  sum_over_rows(x.rows, x.columns, sums, [&](Range rows, float* share) {
    kernels::sum_and_round_rows(x.slice_rows(rows), rounded.slice_rows(rows), share);
  });
}

void relu_backward(const AnyMatrix& y, const AnyMatrix& d_y, const AnyMatrix& d_x, float* sums) {
  const auto [rows, width] = shape_of(y);
  sum_over_rows(rows, width, sums, [&](Range range, float* share) {
    kernels::relu_backward(y, d_y, d_x, range, share);
  });
}

void dropout(const Matrix& x, const Matrix& y, const kernels::DropoutMask& mask) {
  for_rows(x.rows, x.columns, [&](Range rows) { kernels::dropout(x, y, mask, rows); });
}

void add_norm(const kernels::AddNormForward& pass, int64_t rows) {
  for_rows(rows, pass.width, [&](Range range) { kernels::add_norm(pass, range); });
}

void add_norm_backward(const kernels::AddNormBackward& pass, int64_t rows, float* d_weights) {
  sum_over_rows(rows, 2 * pass.width, d_weights, [&](Range range, float* share) {
    kernels::add_norm_backward(pass, range, share, share + pass.width);
  });
}

void rope(const kernels::RopeRows& pass) {
  for_rows(pass.x.rows, pass.x.columns, [&](Range rows) { kernels::rope(pass, rows); });
}

void smoothed_loss(const kernels::SmoothedLoss& pass) {
  const int64_t group = pass.r_drop > 0 ? 2 : 1;  // a token's two passes stay together
  for_rows(pass.logits.rows / group, pass.logits.columns, [&](Range groups) {
    kernels::smoothed_loss(pass, {groups.begin * group, groups.end * group});
  });
}

void top_tokens(const Matrix& logits, const Matrix& log_probs,
                const kernels::MatrixView<int64_t>& tokens) {
  for_rows(logits.rows, logits.columns, [&](Range rows) {
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      kernels::top_tokens(logits.row(row), logits.columns,
                          {tokens.columns, log_probs.row(row), tokens.row(row)});
    }
  });
}

void cached_attention(const kernels::AttentionRows& rows, int64_t heads,
                      const kernels::Slots& visible, const Matrix& routing, int64_t longest) {
  for_rows(rows.queries.rows, longest * rows.keys.columns, [&](Range queries) {
    kernels::cached_attention(rows, heads, visible, routing, queries);
  });
}

void adam(const kernels::AdamArrays& arrays, const AdamStep& step, int64_t size) {
  for_rows(size, 1, [&](Range elements) { kernels::adam(arrays, step, elements); });
}

double sum_of_squares(const float* x, int64_t size) {
  std::vector<double> shares(at::get_num_threads());
  for_rows(size, 1, [&](Range elements) {
    shares[at::get_thread_num()] = kernels::sum_of_squares(x, elements);
  });
  return std::accumulate(shares.begin(), shares.end(), 0.0);
}

}  // namespace tolk::threaded
