#pragma once

#include "corpus/batch_stream.h"
#include "train/plan/plan.h"
#include "train/updater.h"

// Data parallelism. Rank 0 is the trainer, as if alone: it decides, validates and writes. The
// others only take the steps that it orders, each on its own share of the same batch.
namespace tolk {

struct StepMessage {
  int step = 0;  // 0 dismisses the followers
  DataPosition position;
  double rate = 0;
};

class Coordinator {
 public:
  // Tells the followers what the run is.
  Coordinator(Ranks& ranks, Config config, const TrainingData& data);

  // Before each update of `updater`.
  void order(const StepMessage& order, const Updater& updater);
  void stop_workers();

 private:
  Ranks& ranks_;
  int checkpoint_steps_;
  bool has_ordered_ = false;
};

// In place of a Coordinator, when there is nothing to train.
void cancel_workers(Ranks& ranks);

// The whole life of any other rank.
void run_worker(Ranks& ranks, const Request& request, at::Device device);

}  // namespace tolk
