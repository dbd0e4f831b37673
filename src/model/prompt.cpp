#include "model/prompt.h"

namespace tolk {
namespace {

Sequences longer_by(int64_t tokens, const TokenBatch& batch) {
  std::vector<int64_t> lengths(batch.sequences.count());
  for (int64_t i = 0; i < std::ssize(lengths); ++i) lengths[i] = tokens + batch.sequences.length(i);
  return {lengths, batch.tokens.device()};
}

}  // namespace

Prompted::Prompted(const Tokens& prompt, const TokenBatch& sources,
                   const ops::RowsInBatch* source_rows)
    : batch{{}, longer_by(std::ssize(prompt), sources)} {
  const int64_t length = std::ssize(prompt);
  const at::Device device = sources.tokens.device();
  // For each token, its place in the prompt or else `length`, and the source token at or after it.
  std::vector<int64_t> places;
  std::vector<int64_t> owners;
  for (int64_t i = 0; i < sources.sequences.count(); ++i) {
    for (int64_t at = 0; at < batch.sequences.length(i); ++at) {
      places.push_back(std::min(at, length));
      owners.push_back(sources.sequences.offset(i) + at - places.back());
    }
  }
  const Tensor place = index_tensor(places, device);
  const Tensor owner = index_tensor(owners, device);
  const Tensor both = at::cat({index_tensor(prompt, device), sources.tokens});
  batch.tokens = both.index_select(0, at::where(place < length, place, owner + length));
  if (source_rows == nullptr) return;
  rows = {source_rows->generator,
          (source_rows->indices.index_select(0, owner) * (length + 1)) + place,
          source_rows->total * (length + 1)};
}

void hide_prompt(const Tokens& prompt, Place place, Hooks* hooks) {
  if (hooks == nullptr || prompt.empty()) return;
  for (auto& [site, weights] : hooks->weights) {
    if (site.place != place) continue;
    weights = weights.slice(3, std::ssize(prompt));
    if (place == Place::encoder) weights = weights.slice(2, std::ssize(prompt));
  }
}

}  // namespace tolk
