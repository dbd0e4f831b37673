#include "metrics/significance.h"

#include <cmath>
#include <numeric>

#include "base/random.h"

namespace tolk::metrics {
namespace {

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

// The observation counts as one more trial, so the result is never zero.
double share_reaching(const std::vector<double>& trials, double observed) {
  constexpr double kRounding = 1e-9;
  const auto reaching =
      std::ranges::count_if(trials, [&](double x) { return x >= observed - kRounding; });
  return static_cast<double>(reaching + 1) / static_cast<double>(trials.size() + 1);
}

Counts minus(Counts counts, const Counts& other) {
  for (size_t i = 0; i < counts.size(); ++i) counts[i] -= other[i];
  return counts;
}

}  // namespace

Bootstrap bootstrap(const Metric& metric, std::span<const Counts> segments, int samples,
                    uint64_t seed) {
  Random random(seed);
  Bootstrap scores{.observed = metric.score(total(segments)),
                   .resampled = std::vector<double>(samples)};
  for (double& score : scores.resampled) {
    Counts sum(segments.front().size());
    for (size_t i = 0; i < segments.size(); ++i) add(sum, segments[random.below(segments.size())]);
    score = metric.score(sum);
  }
  return scores;
}

Interval confidence_interval(const Bootstrap& scores) {
  std::vector<double> sorted = scores.resampled;
  std::ranges::sort(sorted);
  const size_t tail = sorted.size() / 40;
  return {.mean = mean(sorted),
          .half_width = (sorted[sorted.size() - 1 - tail] - sorted[tail]) / 2};
}

double bootstrap_p_value(const Bootstrap& baseline, const Bootstrap& system) {
  std::vector<double> differences = minus(system.resampled, baseline.resampled);
  for (double& difference : differences) difference = std::abs(difference);
  // Centred on zero, the differences stand for what chance alone would give.
  return share_reaching(differences,
                        mean(differences) + std::abs(system.observed - baseline.observed));
}

double randomization_p_value(const Metric& metric, std::span<const Counts> baseline,
                             std::span<const Counts> system, int trials, uint64_t seed) {
  std::vector<Counts> swaps;
  for (size_t i = 0; i < baseline.size(); ++i) {
    if (system[i] != baseline[i]) swaps.push_back(minus(system[i], baseline[i]));
  }
  const Counts baseline_total = total(baseline);
  const Counts system_total = total(system);
  const auto difference_after = [&](Counts moved) {
    const double system_score = metric.score(minus(system_total, moved));
    add(moved, baseline_total);
    return std::abs(system_score - metric.score(moved));
  };

  Random random(seed);
  const Counts nothing(baseline_total.size());
  std::vector<double> differences(trials);
  for (double& difference : differences) {
    Counts moved = nothing;
    for (const Counts& swap : swaps) {
      if (random.below(2) == 1) add(moved, swap);
    }
    difference = difference_after(moved);
  }
  return share_reaching(differences, difference_after(nothing));
}

}  // namespace tolk::metrics
