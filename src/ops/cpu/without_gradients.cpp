#include <cmath>
#include <numeric>

#include "ops/cpu/operations.h"
#include "ops/cpu/support.h"
#include "ops/kernels/adam.h"
#include "ops/kernels/logits.h"
#include "ops/kernels/muon.h"

namespace tolk::ops::cpu {

void adam_update(const std::vector<AdamTensors>& parameters, const AdamStep& step) {
  for (const AdamTensors& tensors : parameters) {
    const kernels::AdamArrays arrays{data(tensors.weight), data(tensors.gradient),
                                     data(tensors.mean), data(tensors.variance)};
    parallel_rows(tensors.weight.numel(), 1,
                  [&](int64_t begin, int64_t end) { kernels::adam(arrays, step, {begin, end}); });
  }
}

void muon_update(const std::vector<MuonTensors>& matrices, const MuonStep& step) {
  parallel_jobs(std::ssize(matrices), 1, [&](int64_t i) {
    const auto& [weight, gradient, momentum] = matrices[i];
    kernels::muon(matrix_of(weight), data(gradient), data(momentum), step);
  });
}

double total_norm(const std::vector<Tensor>& tensors) {
  std::vector<double> shares(at::get_num_threads());
  for (const Tensor& tensor : tensors) {
    const Tensor dense = tensor.contiguous();
    parallel_rows(dense.numel(), 1, [&](int64_t begin, int64_t end) {
      shares[at::get_thread_num()] += kernels::sum_of_squares(data(dense), {begin, end});
    });
  }
  return std::sqrt(std::accumulate(shares.begin(), shares.end(), 0.0));
}

TopTokens top_tokens(const Tensor& logits, int64_t count) {
  const Tensor dense = with_dense_rows(logits);
  const kernels::Matrix rows = matrix_of(dense);
  TopTokens top{.log_probs = empty({rows.rows, count}),
                .tokens = at::detail::empty_cpu({rows.rows, count}, at::kLong)};
  float* const log_probs = data(top.log_probs);
  auto* const tokens = top.tokens.data_ptr<int64_t>();
  parallel_rows(rows.rows, rows.columns, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      kernels::top_tokens(rows.row(row), rows.columns,
                          {count, log_probs + (row * count), tokens + (row * count)});
    }
  });
  return top;
}

}  // namespace tolk::ops::cpu
