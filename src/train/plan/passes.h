#pragma once

#include "config/options.h"

namespace tolk {

// What one rank trains on.
struct Workers {
  bool on_cpu = true;
  int threads = 1;
  int ranks = 1;
};

// How a rank divides its share of a batch into forward and backward passes.
struct Passes {
  int groups;  // of threads, which take passes at the same time
  int tokens;  // about the most in one pass

  int tokens_at_once() const { return groups * tokens; }
};

Passes plan_passes(const TrainingOptions& options, int d_model, Workers workers);

}  // namespace tolk
