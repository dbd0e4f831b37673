#pragma once

#include <cmath>
#include <vector>

#include "ops/tensor.h"

namespace tolk {

struct BatchResult {
  double loss = 0;  // smoothed, for each target token
  double gradient_norm = 0;
  int64_t source_tokens = 0;
  int64_t target_tokens = 0;

  bool is_finite() const { return std::isfinite(loss) && std::isfinite(gradient_norm); }
};

// The same while a GPU may still be at work on it.
struct PendingResult {
  Tensor loss_and_norm;  // [2], in fp64
  int64_t source_tokens = 0;
  int64_t target_tokens = 0;
};

// Reads them all back at once.
inline std::vector<BatchResult> wait_for(const std::vector<PendingResult>& pending) {
  std::vector<Tensor> parts;
  parts.reserve(pending.size());
  for (const PendingResult& one : pending) parts.push_back(one.loss_and_norm);
  const Tensor on_host = at::stack(parts).cpu();
  std::vector<BatchResult> results;
  for (const auto* next = on_host.const_data_ptr<double>(); const PendingResult& one : pending) {
    results.push_back({next[0], next[1], one.source_tokens, one.target_tokens});
    next += 2;
  }
  return results;
}

}  // namespace tolk
