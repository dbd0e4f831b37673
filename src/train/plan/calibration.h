#pragma once

#include <c10/core/Device.h>

#include "corpus/training_data.h"
#include "train/plan/passes.h"
#include "train/plan/time_budget.h"

// Times the machine, to fit a run to its budget.
namespace tolk {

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
