#pragma once

#include <atomic>
#include <cmath>

#include "search/scorer.h"
#include "search/search.h"

namespace tolk {

struct SearchResult {
  std::vector<Hypothesis> hypotheses;
  int steps = 0;                 // of the decoder
  size_t length_cap = SIZE_MAX;  // stays so if the minimum length equals the cap
};

// Continuous batching: searches take their steps together, and new ones take the places of those
// that finish.
class SearchBatch {
 public:
  SearchBatch(Scorer& scorer, DecodingOptions options, double most_bytes = HUGE_VAL)
      : scorer_(scorer), options_(std::move(options)), most_bytes_(most_bytes) {}

  size_t size() const { return running_.size(); }
  bool has_room() const;
  // Up to twice the batch's size, for a sentence that should not wait for others to finish.
  bool has_spare_room() const;
  // `done` is called from the step() that finishes it, or from the next once it `is_cancelled`.
  void add(const Query& query, std::function<void(SearchResult)> done,
           const std::atomic<bool>* is_cancelled = nullptr);
  void step();

 private:
  struct Running {
    std::unique_ptr<Search> search;
    std::function<void(SearchResult)> done;
    size_t beams;  // the most that it may have, each of options_.beam rows
    double bytes;
    size_t length_cap;
    const std::atomic<bool>* is_cancelled;
    int steps = 0;
  };

  Scorer& scorer_;
  DecodingOptions options_;
  double most_bytes_;
  std::vector<Running> running_;
  StepRequest next_;  // so far, only who joins
  size_t beams_ = 0;
  double bytes_ = 0;
};

}  // namespace tolk
