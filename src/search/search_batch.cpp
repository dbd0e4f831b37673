#include "search/search_batch.h"

namespace tolk {

// Sentences join in groups that are worth a pass of the encoder.
bool SearchBatch::has_room() const {
  const auto most = static_cast<size_t>(options_.batch_size);
  return joining_.empty() ? 4 * places_ <= 3 * most : places_ < most;
}

void SearchBatch::add(const Query& query, std::function<void(SearchResult)> done) {
  Constraints constraints(query, options_, scorer_.max_length(), scorer_.special_tokens());
  const size_t places = (constraints.start().coverage.missing + 1) *
                        ((query.count + options_.beam - 1) / options_.beam);
  running_.push_back(
      {options_.temperature > 0
           ? make_sampling(std::move(constraints), query.count, options_, query.stream)
           : make_beam_search(std::move(constraints), query.count, options_),
       std::move(done), places});
  joining_.push_back(query.source);
  places_ += places;
}

void SearchBatch::step() {
  const c10::InferenceMode without_autograd;
  Tokens latest;
  int to_rank = 1;
  for (const Running& one : running_) {
    to_rank = std::max(to_rank, one.search->tokens_to_rank());
    for (const PartialHypothesis& partial : one.search->live()) {
      latest.push_back(partial.tokens.empty() ? scorer_.special_tokens().bos
                                              : partial.tokens.back());
    }
  }
  StepScores scores(scorer_.backend(), scorer_.step(std::exchange(joining_, {}), latest), to_rank);

  std::vector<int> parents;
  int row = 0;
  for (Running& one : running_) {
    const auto rows = static_cast<int>(one.search->live().size());
    one.search->advance(scores, std::exchange(row, row + rows), parents);
    ++one.steps;
    if (!one.search->live().empty()) continue;
    places_ -= one.places;
    one.done({one.search->results(), one.steps});
  }
  std::erase_if(running_, [](const Running& one) { return one.search->live().empty(); });
  scorer_.select(parents);
}

}  // namespace tolk
