#pragma once

#include <optional>

#include "config/options.h"

namespace tolk {

using Curve = std::vector<std::pair<double, double>>;

// One field of a run's metrics.jsonl, by step. Empty if there is no such file, as in a model
// folder.
Curve read_curve(const Path& run, const std::string& field);

struct ValidationScores {
  double loss = 0;  // cross-entropy for each target token, without smoothing
  double bleu = 0;
  double chrf = 0;
  double length_ratio = 0;

  // Loss breaks ties.
  bool beats(const ValidationScores& other, SelectBy score) const;
};

// Those of the weights that a run has kept, if it has validated any.
std::optional<ValidationScores> best_validation(const Path& run);

}  // namespace tolk
