#pragma once

#include "base/clock.h"
#include "corpus/shortlist.h"
#include "store/run_folder.h"
#include "train/metrics_log.h"
#include "train/parallel/coordinator.h"
#include "train/plan/time_budget.h"
#include "train/train.h"

namespace tolk {

// The training loop: steps, validations and checkpoints, from `state` to the end of the run.
class Trainer {
 public:
  Trainer(Config config, const TrainingData& data, const RunFolder& folder, Updater& updater,
          Coordinator& coordinator, RunState state, std::optional<Shortlist> shortlist,
          const MetricsListener& listener);

  // False if a signal stopped it; the run is then saved.
  bool run(TimeBudget budget);

 private:
  void start_step(BatchStream& batches);
  bool needs_results() const;
  void take_results();
  void count_result(const BatchResult& result, int step);
  void log_training();
  // These return false if a signal cut them short.
  bool score_start();
  bool do_what_is_due();
  bool finish();
  bool choose_search(const NamedTensors& weights, const Validation& score);
  bool give_verdict(const NamedTensors& weights, const std::optional<Validation>& score) const;
  std::optional<Validation> validate(const NamedTensors& weights, std::string_view which,
                                     bool is_closing = false);
  bool should_stop_validating() const;
  NamedTensors weights_to_keep() const {
    return updater_.mixed_with_start(updater_.kept_weights());
  }
  void publish(const NamedTensors& weights) const;
  bool weights_work() const;
  void save();

  Config config_;
  const TrainingData& data_;
  const RunFolder& folder_;
  Updater& updater_;
  Coordinator& coordinator_;
  RunState state_;
  Validator validator_;
  Validator general_validator_;
  Checkpoints checkpoints_;
  MetricsLog metrics_;
  std::optional<Shortlist> shortlist_;
  TimeBudget budget_;
  std::vector<PendingResult> pending_;  // of the latest steps
  BatchResult latest_;
};

}  // namespace tolk
