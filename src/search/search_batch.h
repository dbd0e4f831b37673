#pragma once

#include "search/scorer.h"
#include "search/search.h"

namespace tolk {

struct SearchResult {
  std::vector<Hypothesis> hypotheses;
  int steps = 0;  // of the decoder
};

// Searches that take their steps together. New ones take the places of those that finish.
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
    size_t places;  // as many as it may have beams
    int steps = 0;
  };

  Scorer& scorer_;
  DecodingOptions options_;
  std::vector<Running> running_;
  std::vector<Tokens> joining_;
  size_t places_ = 0;
};

}  // namespace tolk
