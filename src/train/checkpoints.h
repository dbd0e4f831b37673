#pragma once

#include <optional>

#include "corpus/batch_stream.h"
#include "store/checkpoint_files.h"
#include "train/updater.h"
#include "train/validator.h"

namespace tolk {

// With the updater's tensors, all that an exact resume needs.
struct RunState {
  int step = 0;
  DataPosition position;
  int64_t source_tokens = 0;
  int64_t target_tokens = 0;
  double train_seconds = 0;
  double unlogged_loss = 0;  // summed over the tokens since the last line of metrics
  int64_t unlogged_tokens = 0;
  int skipped_in_a_row = 0;
  int validated_step = 0;
  int best_step = 0;  // see has_best()
  Validation best;
  int validations_since_best = 0;
  uint64_t metrics_bytes = 0;
  // In fine-tuning, the starting model on the validation set and on data.general.
  Validation start;
  Validation general_start;

  bool finished = false;

  bool has_scored_start() const { return !start.bleu_counts.empty(); }
  bool has_best() const { return best_step > 0 || has_scored_start(); }
  bool is_out_of_patience(const TrainingOptions& options) const {
    return options.patience > 0 && validations_since_best >= options.patience;
  }
  bool is_over(const TrainingOptions& options) const {
    return step >= options.max_steps || is_out_of_patience(options);
  }
};

// What goes into a run's checkpoints, and which of them are kept.
class Checkpoints {
 public:
  explicit Checkpoints(CheckpointFiles files) : files_(std::move(files)) {}

  // Refuses one that is damaged.
  std::optional<RunState> latest() const;
  void restore(int step, const Updater& updater) const;
  // Old files go only after the new one is whole.
  void save(const RunState& state, const Updater& updater, const TrainingOptions& options) const;

  // The mean of the kept weights over the last training.average_checkpoints checkpoints, of which
  // the present is one, or nothing if there is only the present.
  std::optional<NamedTensors> average(int step, const Updater& updater,
                                      const TrainingOptions& options) const;

  void save_best(int step, const NamedTensors& weights) const;
  NamedTensors load_best(int step, const NamedTensors& like) const;

 private:
  std::vector<int> regular_steps(int up_to, const TrainingOptions& options, int count) const;

  CheckpointFiles files_;
};

}  // namespace tolk
