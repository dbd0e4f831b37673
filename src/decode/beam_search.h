#pragma once

#include <span>
#include <vector>

#include "config/options.h"
#include "ops/tensor.h"
#include "text/tokenizer.h"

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
  // The most tokens that a translation can have.
  virtual int max_length() const = 0;
};

struct Hypothesis {
  Tokens tokens;     // without the end mark
  double score = 0;  // log-probability over length_penalty(), both with the end mark
};

double length_penalty(size_t length, double alpha);

// The best translation of each source. A sentence's search depends on nothing else in the batch.
// Tokens are empty only if the model gives no finite score at all.
std::vector<Hypothesis> beam_search(Scorer& scorer, std::span<const Tokens> sources,
                                    const DecodingOptions& options);

}  // namespace tolk
