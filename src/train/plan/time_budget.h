#pragma once

#include <algorithm>
#include <limits>

#include "config/options.h"

namespace tolk {

constexpr double kExitSeconds = 0.5;

inline int to_steps(double steps) { return static_cast<int>(std::clamp(steps, 0.0, 1e9)); }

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

  void set_closing_seconds(double closing_seconds) { closing_seconds_ = closing_seconds; }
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

}  // namespace tolk
