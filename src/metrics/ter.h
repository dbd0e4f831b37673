#pragma once

#include "metrics/metric.h"
#include "metrics/tokenizers.h"

namespace tolk::metrics {

// Translation edit rate (Snover et al. 2006): edits per reference word, where moving a phrase is
// one edit.
Metric ter(const TercomOptions& options = {});

}  // namespace tolk::metrics
