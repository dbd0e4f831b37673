#pragma once

#include "corpus/batch_stream.h"
#include "train/learner.h"
#include "train/plan/plan.h"

// Data parallelism. Rank 0 is the trainer, as if alone: it decides, validates and writes. The
// others only take the steps that it orders, each on its own share of the same batch.
namespace tolk {

struct StepOrder {
  int step = 0;  // 0 dismisses the followers
  DataPosition position;
  double rate = 0;
};

class Leader {
 public:
  // Tells the followers what the run is.
  Leader(Ranks& ranks, Config config, const TrainingData& data);

  // Before each update of `learner`.
  void order(const StepOrder& order, const Learner& learner);
  void dismiss();

 private:
  Ranks& ranks_;
  int checkpoint_steps_;
  bool has_ordered_ = false;
};

// In place of a Leader, when there is nothing to train.
void dismiss_unbriefed(Ranks& ranks);

// The whole life of any other rank.
void follow(Ranks& ranks, const Request& request, at::Device device);

}  // namespace tolk
