#pragma once

#include "search/scorer.h"
#include "search/search.h"

namespace tolk {

struct SearchResult {
  std::vector<Hypothesis> hypotheses;
  int steps = 0;  // of the decoder
};

// Continuous batching: searches take their steps together, and new ones take the places of those
// that finish.
class SearchBatch {
 public:
  SearchBatch(Scorer& scorer, const DecodingOptions& options)
      : scorer_(scorer), options_(options) {}

  size_t size() const { return running_.size(); }
  bool has_room() const;
  // `done` is called from the step() that finishes it.
  void add(const Query& query, std::function<void(SearchResult)> done);
  void step();

 private:
  struct Running {
    std::unique_ptr<Search> search;
    std::function<void(SearchResult)> done;
    size_t beams;  // the most that it may have, each of options_.beam rows
    int steps = 0;
  };

  Scorer& scorer_;
  DecodingOptions options_;
  std::vector<Running> running_;
  StepRequest next_;  // so far, only who joins
  size_t beams_ = 0;
};

}  // namespace tolk
