#pragma once

#include <span>

#include "config/tokens.h"
#include "ops/backend.h"

namespace tolk {

// What a search needs of a model. It has rows, one for each live hypothesis.
class Scorer {
 public:
  virtual ~Scorer() = default;

  // Adds a row for each joining source, gives every row its latest token, and returns the logits of
  // the next ones, [rows, vocabulary].
  virtual Tensor step(std::span<const Tokens> joining, const Tokens& latest) = 0;
  // Row i becomes what row parents[i] was.
  virtual void select(std::span<const int> parents) = 0;
  virtual const ops::Backend& backend() const = 0;
  virtual SpecialTokens special_tokens() const = 0;
  // The most tokens that a translation can have.
  virtual int max_length() const = 0;
};

}  // namespace tolk
