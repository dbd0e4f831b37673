#pragma once

#include <ATen/Parallel.h>
#include <torch/csrc/autograd/custom_function.h>

#include <algorithm>
#include <atomic>

#include "ops/kernels/rows.h"
#include "ops/tensor.h"

namespace tolk::ops::cpu {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// Floats. In inference, this is a tensor that the thread has used before and that nothing holds any
// more.
Tensor empty(at::IntArrayRef shape);

inline float* data(const Tensor& tensor) {
  if (!tensor.defined()) return nullptr;
  TORCH_CHECK(tensor.scalar_type() == at::kFloat);
  return static_cast<float*>(tensor.mutable_data_ptr());  // inline, unlike data_ptr<float>()
}

// The tensor itself if each row is contiguous, as in a slice of columns, and otherwise a copy.
inline Tensor with_dense_rows(const Tensor& matrix) {
  return matrix.stride(1) == 1 ? matrix : matrix.clone(at::MemoryFormat::Contiguous);
}

inline kernels::Matrix matrix_of(const Tensor& tensor) {
  return {data(tensor), tensor.sizes()[0], tensor.sizes()[1], tensor.strides()[0]};
}

// Calls work(begin, end) on all threads, unless the whole is too little to be worth waking them.
inline void parallel_rows(int64_t rows, int64_t elements_per_row, const auto& work) {
  constexpr int64_t kElementsWorthAThread = 8192;
  at::parallel_for(0, rows, std::max<int64_t>(1, kElementsWorthAThread / elements_per_row), work);
}

// For jobs of unequal cost: each thread takes the next few until none are left.
inline void parallel_jobs(int64_t count, int64_t at_once, const auto& work) {
  std::atomic<int64_t> next = 0;
  at::parallel_for(0, count, at_once, [&](int64_t /*begin*/, int64_t /*end*/) {
    for (int64_t first = next.fetch_add(at_once); first < count; first = next.fetch_add(at_once)) {
      for (int64_t job = first; job < std::min(first + at_once, count); ++job) work(job);
    }
  });
}

// Calls work(rows, sums), giving each thread `width` zeros of its own, and returns their total.
inline Tensor sum_over_threads(int64_t rows, int64_t width, const auto& work) {
  constexpr int64_t kCacheLine = 16;  // floats between two threads' sums
  const int64_t threads = at::get_num_threads();
  std::vector<float> memory(threads * (width + kCacheLine));
  const kernels::Matrix shares{memory.data(), threads, width, width + kCacheLine};
  parallel_rows(rows, width, [&](int64_t begin, int64_t end) {
    work(kernels::Range{begin, end}, shares.row(at::get_thread_num()));
  });
  Tensor total = at::zeros({width}, at::kFloat);
  kernels::sum_rows(shares, data(total));
  return total;
}

}  // namespace tolk::ops::cpu
