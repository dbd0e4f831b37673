#pragma once

#include "corpus/batch_stream.h"
#include "train/plan/plan.h"
#include "train/updater.h"

// Data parallelism. Rank 0, the coordinator, trains as if alone: it decides, validates and writes.
// The others, the workers, only take the steps that it broadcasts, each on its own share of the
// same batch and of the update.
namespace tolk {

struct StepMessage {
  static constexpr int kStop = 0;
  static constexpr int kGatherState = -1;

  int step = kStop;
  DataPosition position{};
  double rate = 0;
};

class Coordinator {
 public:
  // Tells the workers what the run is.
  Coordinator(Ranks& ranks, Config config, const TrainingData& data);

  // Before each update of `updater`.
  void broadcast_step(const StepMessage& message, const Updater& updater);
  // Before a checkpoint.
  void gather_state(Updater& updater);
  void stop_workers();

 private:
  Ranks& ranks_;
  bool has_broadcast_state_ = false;
};

// In place of a Coordinator, when there is nothing to train.
void cancel_workers(Ranks& ranks);

// The whole life of any other rank.
void run_worker(Ranks& ranks, const Request& request, at::Device device);

}  // namespace tolk
