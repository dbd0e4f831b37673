#pragma once

#include <c10/core/Device.h>

#include <limits>

#include "corpus/training_data.h"
#include "train/plan/passes.h"

namespace tolk {

// Keeps a command within training.time, counted from the start of the process.
class TimeBudget {
 public:
  TimeBudget() = default;  // unlimited
  // `closing_seconds` are held back for the last validation and for saving.
  TimeBudget(const TrainingOptions& options, double closing_seconds);

  void hold_back(double closing_seconds) { closing_seconds_ = closing_seconds; }
  void start(int step);
  // The last step that fits at the pace so far. It matters only if the machine has become slower
  // than it was when the steps were planned: the schedule is then shortened, and not cut off.
  int affordable_steps(int step) const;
  bool is_spent() const;
  double seconds_left() const;

 private:
  double deadline_ = std::numeric_limits<double>::infinity();
  double closing_seconds_ = 0;
  double started_at_ = 0;
  int first_step_ = 0;
};

// What a run is trained on.
struct Hardware {
  c10::Device device;
  int ranks = 1;
  int local_ranks = 1;  // that share this host's memory

  Workers workers() const;
};

// What peak GEMM throughput could do in the time that is left, if there is a limit.
std::optional<double> affordable_flops(const TrainingOptions& options, Hardware hardware);

// The target tokens that real steps of this configuration would get through in that time.
double affordable_tokens(const Config& config, const TrainingData& data, Hardware hardware);

struct WorkDone {
  int steps = 0;
  double seconds = 0;
};

// Measures the machine, and lowers max_steps, and if need be valid_sentences, so that the rest of a
// run with `done` behind it ends within training.time.
TimeBudget fit_to_time(Config& config, const TrainingData& data, Hardware hardware, WorkDone done);

}  // namespace tolk
