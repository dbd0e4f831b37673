#include "train/plan/time_budget.h"

#include "base/clock.h"

namespace tolk {

int replan_steps(Pace pace, int planned, int limit) {
  constexpr double kShareToJudgeBy = 0.1;
  constexpr double kLeastGrowth = 1.02;  // each change is written to the run's folder
  const auto [step, taken, used, left] = pace;
  if (used < kShareToJudgeBy * (used + left)) return planned;
  const int affordable = step + to_steps(left * taken / used);
  if (used >= left) return std::min(planned, affordable);
  return affordable > kLeastGrowth * planned ? std::max(planned, std::min(affordable, limit))
                                             : planned;
}

TimeBudget::TimeBudget(const TrainingOptions& options, double closing_seconds,
                       double mbr_trial_seconds)
    : closing_seconds_(closing_seconds),
      mbr_trial_seconds_(mbr_trial_seconds),
      most_steps_(options.max_steps) {
  if (!options.time.empty()) deadline_ = parse_duration(options.time) - kExitSeconds;
}

void TimeBudget::start(int step) {
  started_at_ = process_seconds();
  first_step_ = step;
}

int TimeBudget::replan(int step, int planned) const {
  const double now = process_seconds();
  return replan_steps(
      {step, step - first_step_, now - started_at_, deadline_ - closing_seconds_ - now}, planned,
      most_steps_);
}

bool TimeBudget::is_spent() const { return process_seconds() > deadline_; }

double TimeBudget::seconds_left() const { return std::max(deadline_ - process_seconds(), 0.0); }

}  // namespace tolk
