#pragma once

#include <c10/core/Device.h>

#include <limits>

#include "corpus/training_data.h"
#include "train/plan/passes.h"

namespace tolk {

// How far a run has come, and how long it may go on.
struct Pace {
  int step;
  int steps_taken;  // in `seconds_used`
  double seconds_used;
  double seconds_left;
};

// The last step of a run that was `planned` to end there. A few timed steps can be a third off on
// a shared machine, so the plan grows in the first half of the time, up to `limit`, and shrinks in
// the second.
int replan_steps(Pace pace, int planned, int limit);

// Keeps a command within training.time, counted from the start of the process.
class TimeBudget {
 public:
  TimeBudget() = default;  // unlimited
  // `closing_seconds` are held back for the last validation and for saving. No plan will go beyond
  // options.max_steps.
  TimeBudget(const TrainingOptions& options, double closing_seconds, double mbr_trial_seconds = 0);

  void hold_back(double closing_seconds) { closing_seconds_ = closing_seconds; }
  void start(int step);
  // By the pace so far, so that the schedule ends with the time and is not cut off.
  int replan(int step, int planned) const;
  bool is_spent() const;
  double seconds_left() const;
  // Its time was measured with untrained weights, which write long translations.
  bool allows_mbr_trial() const { return seconds_left() > mbr_trial_seconds_ / 2; }

 private:
  double deadline_ = std::numeric_limits<double>::infinity();
  double closing_seconds_ = 0;
  double mbr_trial_seconds_ = 0;
  double started_at_ = 0;
  int first_step_ = 0;
  int most_steps_ = 0;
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

constexpr int kLeastSentencesToChoose = 200;  // between two models

// Validates on fewer sentences, and where that would leave too few to choose a model by, less
// often. `affordable` counts the sentences of all validations. Returns those of one.
int fit_validations(TrainingOptions& options, int sentences, double affordable, double steps,
                    double closing);

struct WorkDone {
  int steps = 0;
  double seconds = 0;
};

// Measures the machine, and lowers max_steps, and if need be valid_sentences, so that the rest of a
// run with `done` behind it ends within training.time.
TimeBudget fit_to_time(Config& config, const TrainingData& data, Hardware hardware, WorkDone done);

}  // namespace tolk
