#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "metrics/characters.h"
#include "metrics/signature.h"

namespace tolk::metrics {

using Lines = std::vector<std::string>;

// What a metric counts in a segment. A corpus's counts are the sum of its segments', which is
// what makes resampling cheap.
using Counts = std::vector<double>;

struct Metric {
  std::string name;
  Signature settings;
  std::function<Counts(const Text& hypothesis, std::span<const Text> references)> count;
  std::function<double(const Counts&)> score;
  std::function<std::string(const Counts&)> details = [](const Counts&) { return std::string(); };
};

// The counts of each segment. `references` holds one or more whole translations of the corpus.
// Spaces at the end of a segment are ignored.
std::vector<Counts> count_segments(const Metric& metric, const Lines& hypotheses,
                                   std::span<const Lines> references);

inline void add(Counts& sum, const Counts& counts) {
  for (size_t i = 0; i < sum.size(); ++i) sum[i] += counts[i];
}

// `segments` is not empty.
Counts total(std::span<const Counts> segments);

}  // namespace tolk::metrics
