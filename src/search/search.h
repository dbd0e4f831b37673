#pragma once

#include <memory>

#include "search/constraints.h"
#include "search/step_scores.h"

namespace tolk {

struct Hypothesis {
  Tokens tokens;     // without EOS
  double score = 0;  // log-probability over length_penalty(), both with EOS; see BeamSearch::score
};

// Wu et al. 2016.
double length_penalty(size_t length, double alpha);

// The search for one sentence's translations. It depends on nothing else in the batch.
class Search {
 public:
  explicit Search(Constraints constraints)
      : constraints_(std::move(constraints)), live_{constraints_.start()} {}
  virtual ~Search() = default;

  bool is_finished() const { return live_.empty(); }
  // Adds a row for each live hypothesis, and what it needs to know of their next tokens.
  void prepare(StepRequest& request);
  // Takes the step, and appends the rows that the new live hypotheses continue.
  virtual void advance(const StepScores& scores, std::vector<int>& parents) = 0;
  // Empty only if the model gives no finite score at all.
  virtual std::vector<Hypothesis> results() const = 0;

 protected:
  // A live hypothesis in the present step.
  struct Row {
    int index;  // in the batch
    NextTokens next;
    size_t first_given;  // where next.given are in the request

    // For one of next.given.
    ScoredToken scored(Token token, const StepScores& scores) const;
  };

  // How many of each row's best tokens advance() looks at.
  virtual int top_count() const = 0;
  virtual void add_draws(StepRequest& /*request*/) const {}
  virtual NextTokens next_tokens(const PartialHypothesis& partial) const {
    return constraints_.next(partial);
  }

  Constraints constraints_;
  std::vector<PartialHypothesis> live_;
  std::vector<Row> rows_;  // one for each of those
};

// The best `count`, best first.
std::unique_ptr<Search> make_beam_search(Constraints constraints, int count,
                                         const DecodingOptions& options);
// `count` independent samples. They follow from the seed and `stream` alone.
std::unique_ptr<Search> make_sampling(Constraints constraints, int count,
                                      const DecodingOptions& options, uint64_t stream);

}  // namespace tolk
