#include "search/search_batch.h"

namespace tolk {

// Sentences join in groups that are worth a pass of the encoder.
bool SearchBatch::has_room() const {
  const auto most = static_cast<size_t>(options_.batch_size);
  if (next_.joining.empty()) return 4 * beams_ <= 3 * most && 4 * bytes_ <= 3 * most_bytes_;
  return beams_ < most && bytes_ < most_bytes_;
}

bool SearchBatch::has_spare_room() const {
  return beams_ < size_t{2} * options_.batch_size && bytes_ < 2 * most_bytes_;
}

void SearchBatch::add(const Query& query, std::function<void(SearchResult)> done,
                      const std::atomic<bool>* is_cancelled) {
  Constraints constraints(query, options_, scorer_.max_length(), scorer_.special_tokens());
  const int count = options_.mbr_samples > 0 ? options_.mbr_samples : query.count;
  const size_t beams =
      (constraints.term_tokens() + 1) * ((count + options_.beam - 1) / options_.beam);
  const size_t longest = constraints.max_length();
  const double bytes = scorer_.bytes_for(beams * options_.beam, query.source.size(), longest);
  const size_t length_cap = constraints.min_length() < longest ? longest : SIZE_MAX;
  running_.push_back({options_.sampling_temperature() > 0
                          ? make_sampling(std::move(constraints), count, options_, query.stream)
                          : make_beam_search(std::move(constraints), count, options_),
                      std::move(done), beams, bytes, length_cap, is_cancelled});
  next_.joining.push_back(query.source);
  Tokens& required =
      next_.required.emplace_back(query.grammar ? query.grammar->alphabet() : query.prefix);
  for (const Tokens& term : query.terms) required.insert(required.end(), term.begin(), term.end());
  beams_ += beams;
  bytes_ += bytes;
}

void SearchBatch::step() {
  const c10::InferenceMode without_autograd;
  StepRequest request = std::exchange(next_, {});
  for (const Running& one : running_) one.search->prepare(request);
  StepScores scores = scorer_.step(request);

  std::vector<int> parents;
  for (Running& one : running_) {
    const bool is_cancelled = one.is_cancelled != nullptr && *one.is_cancelled;
    if (!is_cancelled) one.search->advance(scores, parents);
    ++one.steps;
    if (!is_cancelled && !one.search->is_finished()) continue;
    beams_ -= one.beams;
    bytes_ -= one.bytes;
    one.done({std::exchange(one.search, nullptr)->results(), one.steps, one.length_cap});
  }
  std::erase_if(running_, [](const Running& one) { return !one.search; });
  scorer_.select(parents);
}

}  // namespace tolk
