#pragma once

#include "train/checkpoints.h"
#include "train/event_log.h"

namespace tolk {

// metrics.jsonl: one object a line. The same figures go to TensorBoard.
class MetricsLog {
 public:
  // Drops what a killed run wrote after its checkpoint, as that will come again.
  MetricsLog(const RunFiles& folder, const RunState& state,
             std::function<void(const std::string&)> listener);

  void add_training(const RunState& state, double loss, double rate, double gradient_norm);
  // `weights` is "start", "last" or "average". A closing one is made only because the run ends.
  void add_validation(int step, std::string_view weights, bool is_closing,
                      const Validation& validation);

  // Makes what was added durable, and returns the file's size.
  uint64_t sync();

 private:
  void write(const std::string& line);

  std::function<void(const std::string&)> listener_;
  File file_;
  EventLog events_;
};

}  // namespace tolk
