#pragma once

#include <ATen/Parallel.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "ops/kernels/rows.h"

// The ways in which work is divided among LibTorch's intra-op threads.
namespace tolk::threaded {

// Calls work(range) on all threads, unless the whole is too little to be worth waking them.
inline void for_rows(int64_t rows, int64_t elements_per_row, const auto& work) {
  constexpr int64_t kElementsWorthAThread = 8192;
  at::parallel_for(0, rows, std::max<int64_t>(1, kElementsWorthAThread / elements_per_row),
                   [&](int64_t begin, int64_t end) { work(kernels::Range{begin, end}); });
}

// For jobs of unequal cost: each thread takes the next until none are left.
inline void for_jobs(int64_t count, const auto& work) {
  std::atomic<int64_t> next = 0;
  at::parallel_for(0, count, 1, [&](int64_t /*begin*/, int64_t /*end*/) {
    for (int64_t job = next++; job < count; job = next++) work(job);
  });
}

// Calls work(range, sums), giving each thread `width` zeros of its own, and writes their total.
inline void sum_over_rows(int64_t rows, int64_t width, float* total, const auto& work) {
  constexpr int64_t kCacheLine = 16;  // floats between two threads' sums
  const int64_t threads = at::get_num_threads();
  std::vector<float> memory(threads * (width + kCacheLine));
  const kernels::Matrix shares{memory.data(), threads, width, width + kCacheLine};
  for_rows(rows, width,
           [&](kernels::Range range) { work(range, shares.row(at::get_thread_num())); });
  std::fill_n(total, width, 0.0F);
  kernels::sum_rows(shares, total);
}

}  // namespace tolk::threaded
