#include "train/schedule.h"

#include <algorithm>
#include <cmath>

namespace tolk {

double learning_rate(const Config& config, int step) {
  const TrainingOptions& options = config.training;
  const double warmup = std::max(options.warmup_steps, 1);
  const double peak = config.peak_learning_rate();
  if (step <= warmup) return peak * step / warmup;
  if (options.schedule == Schedule::inverse_sqrt) return peak * std::sqrt(warmup / step);
  const double end = options.max_steps + 1.0;  // so that the last step still counts
  return peak * (end - step) / (end - warmup);
}

}  // namespace tolk
