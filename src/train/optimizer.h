#pragma once

#include "config/options.h"
#include "model/parameters.h"

namespace tolk {

// Adam for every parameter, or Muon for the layers' matrices and Adam for the rest. Frozen
// parameters have no state.
class Optimizer {
 public:
  Optimizer(const Parameters& parameters, TrainingOptions options);

  // Applies the parameters' gradients, times `gradient_scale`. Steps count from 1.
  void step(const ops::Backend& backend, int step, double rate, double gradient_scale);

  // The tensors themselves, so that a checkpoint can be copied into them.
  NamedTensors state() const;

 private:
  struct Entry {
    Parameter parameter;
    Tensor mean;      // Muon's momentum
    Tensor variance;  // undefined for Muon
  };

  TrainingOptions options_;
  std::vector<Entry> entries_;
};

}  // namespace tolk
