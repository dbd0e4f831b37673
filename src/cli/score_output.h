#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/score_input.h"
#include "metrics/significance.h"

namespace tolk::cli {

struct Score {
  double value = 0;
  std::string details;
  std::optional<metrics::Interval> interval = std::nullopt;
  std::optional<double> p_value = std::nullopt;
};

// One metric's score for each system, or for each sentence.
struct ScoreColumn {
  std::string name;
  metrics::Signature signature;
  std::vector<Score> scores;
};

void print_sentences(const ScoreColumn& column, const ScoreOptions& options);
void print_one_system(std::span<const ScoreColumn> columns, const ScoreOptions& options);
void print_systems(std::span<const System> systems, std::span<const ScoreColumn> columns,
                   const ScoreOptions& options);

}  // namespace tolk::cli
