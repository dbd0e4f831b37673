#pragma once

#include "search/step_scores.h"

namespace tolk {

// What a search needs of a model. It has rows, one for each live hypothesis.
class Scorer {
 public:
  virtual ~Scorer() = default;

  virtual StepScores step(const StepRequest& request) = 0;
  // Row i becomes what row parents[i] was.
  virtual void select(std::span<const int> parents) = 0;
  virtual SpecialTokens special_tokens() const = 0;
  // The most tokens that a translation can have.
  virtual int max_length() const = 0;
  // About the most memory that a sentence's search takes.
  virtual double bytes_for(size_t /*rows*/, size_t /*source_length*/,
                           size_t /*target_length*/) const {
    return 0;
  }
};

}  // namespace tolk
