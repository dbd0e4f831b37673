#pragma once

#include "train/checkpoints.h"

namespace tolk {

// metrics.jsonl: one object a line.
class MetricsLog {
 public:
  // Keeps only the first `bytes`: what a killed run wrote after its checkpoint will come again.
  MetricsLog(const fs::path& path, uint64_t bytes);

  void add_training(const RunState& state, double loss, double rate, double gradient_norm);
  // `weights` is "last" or "average".
  void add_validation(int step, std::string_view weights, const Validation& validation);

  // Makes what was added durable, and returns the file's size.
  uint64_t sync();

 private:
  File file_;
};

}  // namespace tolk
