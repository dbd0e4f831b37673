#pragma once

#include "train/plan/plan.h"

namespace tolk {

// What `tolk data check` prints.
class CorpusReport {
 public:
  // `test` has source sentences to look for in the training data, or none.
  CorpusReport(Plan plan, const std::vector<std::string>& test);

  std::string text() const;
  std::string json() const;

 private:
  // How many kept sentences have each number of subwords.
  struct Lengths {
    std::vector<int64_t> counts;

    void add(size_t length);
    int64_t between(size_t first, size_t last) const;
    int64_t subwords() const;
    size_t percentile(double share) const;
  };
  struct Overlap {
    std::string set;
    size_t sentences;
    int64_t known;
  };

  std::string list_samples(const Drops::Reason& reason) const;
  std::string describe_lengths() const;
  std::vector<std::pair<size_t, size_t>> buckets() const;

  Plan plan_;
  std::vector<TrainingCorpusOptions> corpora_;
  Lengths source_;
  Lengths target_;
  std::vector<Overlap> overlaps_;
};

}  // namespace tolk
