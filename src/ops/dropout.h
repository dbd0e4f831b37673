#pragma once

#include "ops/tensor.h"

namespace tolk::ops {

// Where the rows of a pass lie in its batch. With a generator that is seeded alike in every pass,
// a row is dropped out in the same way however the batch is divided. For the CPU.
struct RowsInBatch {
  at::Generator generator;
  Tensor indices;  // [rows]
  int64_t total;
};

struct Dropout {
  // NOLINTNEXTLINE(*-explicit-*): a rate is all that most callers have
  Dropout(double dropout_rate = 0, const RowsInBatch* in_batch = nullptr)
      : rate(dropout_rate), rows(in_batch) {}

  // For each row of x, whether it is kept whole: [rows, 1].
  Tensor keeps_rows(const Tensor& x) const {
    if (rows == nullptr) return at::rand({x.size(0), 1}, x.device()) >= rate;
    return at::rand({rows->total, 1}, rows->generator).index_select(0, rows->indices) >= rate;
  }

  double rate;
  // Without it, masks come from LibTorch's own generator, which at::manual_seed() resets.
  const RowsInBatch* rows;
};

}  // namespace tolk::ops
