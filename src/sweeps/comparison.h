#pragma once

#include <optional>

#include "config/options.h"
#include "metrics/metric.h"

namespace tolk {

struct TestSet {
  metrics::Lines sources;
  metrics::Lines references;
  std::string language;              // of the references
  std::vector<int> length_limits{};  // the most source words in each bucket but the last
  std::string name{};
};

// One finished run, and what it makes of the test set.
struct Trial {
  Path run;
  metrics::Lines translations;
  double perplexity;
};

// Runs that differ in their seed alone.
struct System {
  std::string name;
  std::vector<Trial> trials{};
  std::string error{};  // of those that failed
};

// The first system is the base.
struct Comparison {
  TestSet test;
  std::vector<System> systems;
};

struct LengthBucket {
  std::string name;  // "11-15"
  std::vector<size_t> lines;
};

// Those that have lines. Without limits, they are the quartiles.
std::vector<LengthBucket> length_buckets(const TestSet& test);

// Means over a system's trials.
struct SystemScores {
  int64_t parameters = 0;
  double perplexity = 0;
  double bleu = 0;
  double bleu_interval = 0;  // half the width of the central 95%, over resampled test sets
  double chrf = 0;
  double train_seconds = 0;
  std::optional<double> p_value;  // against the base, by the paired bootstrap
  std::vector<double> bleu_by_trial;
  std::vector<double> bleu_by_length;
};

// Nothing for a system without trials.
std::vector<std::optional<SystemScores>> score_systems(const Comparison& comparison);

}  // namespace tolk
