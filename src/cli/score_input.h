#pragma once

#include <string>
#include <vector>

#include "cli/score_options.h"

namespace tolk::cli {

struct System {
  std::string name;
  metrics::Lines lines;
};

// All equally long, and not empty. In a paired test the first system is the baseline.
struct ScoreInput {
  std::vector<metrics::Lines> references;
  std::vector<System> systems;
};

ScoreInput read_score_input(const ScoreOptions& options);

}  // namespace tolk::cli
