#pragma once

#include "metrics/metric.h"

namespace tolk::metrics {

struct ChrfOptions {
  size_t character_order = 6;
  size_t word_order = 0;  // 2 gives chrF++
  int beta = 2;           // how many times recall outweighs precision
  bool lowercase = false;
  bool whitespace = false;         // spaces count as characters
  bool epsilon_smoothing = false;  // average the orders' F-scores, empty orders included
};

// Popović 2015 and 2017.
Metric chrf(const ChrfOptions& options = {});

}  // namespace tolk::metrics
