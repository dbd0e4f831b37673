#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "metrics/metric.h"

// Both tests are two-sided, and count a trial that ties with the observed difference as reaching
// it, so that a system never differs significantly from itself.
namespace tolk::metrics {

struct Interval {
  double mean;
  double half_width;  // of the central 95%
};

// A system's scores on test sets drawn with replacement. One seed draws the same sets for all.
struct Bootstrap {
  double observed;
  std::vector<double> resampled;
};

Bootstrap bootstrap(const Metric& metric, std::span<const Counts> segments, int samples,
                    uint64_t seed);

Interval confidence_interval(const Bootstrap& scores);

// Paired bootstrap resampling (Koehn 2004), for two results of the same seed.
double bootstrap_p_value(const Bootstrap& baseline, const Bootstrap& system);

// Approximate randomisation (Riezler and Maxwell 2005): the systems swap segments at random.
double randomization_p_value(const Metric& metric, std::span<const Counts> baseline,
                             std::span<const Counts> system, int trials, uint64_t seed);

}  // namespace tolk::metrics
