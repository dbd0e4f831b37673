#pragma once

#include "config/options.h"
#include "model/parameters.h"

namespace tolk {

// Adam for every parameter, or Muon for the layers' matrices and Adam for the rest. Frozen
// parameters have no state.
class Optimizer {
 public:
  // A run of the trained parameters.
  struct Part {
    size_t begin;
    size_t end;
  };

  Optimizer(const Parameters& parameters, TrainingOptions options);

  Part all() const { return {0, entries_.size()}; }
  const Tensor& parameter(size_t index) const { return entries_[index].parameter.value; }
  // The count + 1 bounds of parts whose updates take about equally long.
  std::vector<size_t> divide(Part whole, int count) const;

  // For training.relative_rate.
  void scale_rates_by(const NamedTensors& start);

  // Applies the parameters' gradients. Steps count from 1.
  void step(const ops::Backend& backend, Part part, int step, double rate,
            const ops::UpdateGate& gate);

  // The tensors themselves, so that a checkpoint can be copied into them.
  NamedTensors state(Part part) const;

 private:
  struct Entry {
    Parameter parameter;
    Tensor mean;      // Muon's momentum
    Tensor variance;  // undefined for Muon
    double rate_scale = 1;
  };

  void step_together(const ops::Backend& backend, Part part, int step, double rate,
                     const ops::UpdateGate& gate);

  std::span<const Entry> entries_of(Part part) const {
    return std::span(entries_).subspan(part.begin, part.end - part.begin);
  }

  TrainingOptions options_;
  std::vector<Entry> entries_;
};

}  // namespace tolk
