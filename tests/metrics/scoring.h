#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include "metrics/metric.h"

namespace tolk::test {

// The counts of one segment against each of `references`.
inline metrics::Counts count_one(const metrics::Metric& metric, const std::string& hypothesis,
                                 const metrics::Lines& references) {
  std::vector<metrics::Lines> corpora;
  for (const auto& reference : references) corpora.push_back({reference});
  return count_segments(metric, {hypothesis}, corpora).front();
}

inline double score_one(const metrics::Metric& metric, const std::string& hypothesis,
                        const metrics::Lines& references) {
  return metric.score(count_one(metric, hypothesis, references));
}

inline auto near(double value, double margin = 1e-9) {
  return Catch::Matchers::WithinAbs(value, margin);
}

}  // namespace tolk::test
