#pragma once

#include <vector>

#include "ops/tensor.h"

namespace tolk::ops {

// All that is wanted of a decoder step's logits, [rows, columns]. Asking at once lets a GPU answer
// with one short message.
struct TokenQuery {
  struct Cell {
    int64_t row;
    int64_t column;
  };
  // The column at `uniform`, from [0, 1), in the cumulative distribution of those not banned.
  struct Draw {
    int64_t row;
    std::vector<int64_t> banned;
    double temperature;
    double uniform;

    bool operator==(const Draw&) const = default;
  };

  int64_t top = 1;  // how many of each row's best columns
  std::vector<Cell> given{};
  std::vector<Draw> draws{};
};

// Each row's best, then the given cells, and then the draws. A draw with nothing left to draw from
// has no finite log-probability.
struct TokenScores {
  std::vector<int64_t> columns;
  std::vector<float> log_probs;
};

}  // namespace tolk::ops
