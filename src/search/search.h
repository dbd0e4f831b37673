#pragma once

#include <memory>

#include "search/constraints.h"
#include "search/step_scores.h"

namespace tolk {

struct Hypothesis {
  Tokens tokens;     // without the end mark
  double score = 0;  // log-probability over length_penalty(), both with the end mark
};

double length_penalty(size_t length, double alpha);

// The search for one sentence's translations. It depends on nothing else in the batch.
class Search {
 public:
  virtual ~Search() = default;

  // Consecutive rows of the scorer. There are none once it has finished.
  const std::vector<PartialHypothesis>& live() const { return live_; }
  // How many of a row's best tokens the next step may look at.
  virtual int tokens_to_rank() const = 0;
  // Takes one step, and appends the rows that the new live ones continue.
  virtual void advance(StepScores& scores, int first_row, std::vector<int>& parents) = 0;
  // Empty only if the model gives no finite score at all.
  virtual std::vector<Hypothesis> results() const = 0;

 protected:
  std::vector<PartialHypothesis> live_;
};

// The best `count`, best first.
std::unique_ptr<Search> make_beam_search(Constraints constraints, int count,
                                         const DecodingOptions& options);
// `count` independent samples. They follow from the seed and `stream` alone.
std::unique_ptr<Search> make_sampling(Constraints constraints, int count,
                                      const DecodingOptions& options, uint64_t stream);

}  // namespace tolk
