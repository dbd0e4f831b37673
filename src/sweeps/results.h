#pragma once

#include "html/table.h"
#include "sweeps/comparison.h"

namespace tolk {

// A comparison's figures, in each form that they are shown in.
class Results {
 public:
  explicit Results(Comparison comparison)
      : comparison_(std::move(comparison)), system_scores_(score_systems(comparison_)) {}

  // What write() left in a sweep's folder, or nothing if this is none.
  static std::optional<Comparison> read(const Path& folder);
  // results.md, results.csv and results.json
  void write(const Path& folder) const;

  html::Table table() const;
  html::Table length_table() const;
  std::string markdown() const;

  const Comparison& comparison() const { return comparison_; }
  const std::vector<std::optional<SystemScores>>& system_scores() const { return system_scores_; }

 private:
  std::string json(const Path& folder) const;

  Comparison comparison_;
  std::vector<std::optional<SystemScores>> system_scores_;
};

// In a sweep's folder.
inline Path results_file(const Path& folder) { return folder / "results.json"; }
inline Path test_source_file(const Path& folder) { return folder / "test.src"; }
inline Path test_reference_file(const Path& folder) { return folder / "test.ref"; }
inline Path translations_file(const Path& run) { return run.string() + ".out"; }

}  // namespace tolk
