#include "search/search_batch.h"

namespace tolk {

// Sentences join in groups that are worth a pass of the encoder.
bool SearchBatch::has_room() const {
  const auto most = static_cast<size_t>(options_.batch_size);
  return next_.joining.empty() ? 4 * beams_ <= 3 * most : beams_ < most;
}

void SearchBatch::add(const Query& query, std::function<void(SearchResult)> done) {
  Constraints constraints(query, options_, scorer_.max_length(), scorer_.special_tokens());
  const size_t beams =
      (constraints.term_tokens() + 1) * ((query.count + options_.beam - 1) / options_.beam);
  running_.push_back(
      {options_.temperature > 0
           ? make_sampling(std::move(constraints), query.count, options_, query.stream)
           : make_beam_search(std::move(constraints), query.count, options_),
       std::move(done), beams});
  next_.joining.push_back(query.source);
  Tokens& required = next_.required.emplace_back(query.prefix);
  for (const Tokens& term : query.terms) required.insert(required.end(), term.begin(), term.end());
  beams_ += beams;
}

void SearchBatch::step() {
  const c10::InferenceMode without_autograd;
  StepRequest request = std::exchange(next_, {});
  for (const Running& one : running_) one.search->prepare(request);
  StepScores scores = scorer_.step(request);

  std::vector<int> parents;
  for (Running& one : running_) {
    one.search->advance(scores, parents);
    ++one.steps;
    if (!one.search->is_finished()) continue;
    beams_ -= one.beams;
    one.done({one.search->results(), one.steps});
  }
  std::erase_if(running_, [](const Running& one) { return one.search->is_finished(); });
  scorer_.select(parents);
}

}  // namespace tolk
