#include "corpus/filters.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "corpus/directions.h"

namespace tolk {

// By 64-bit hash: among 36 million pairs, one is lost by chance in 30,000 corpora.
std::vector<bool> find_repeats(const Spool& text) {
  const std::hash<std::string_view> hash;
  std::vector<std::pair<uint64_t, size_t>> hashes;
  hashes.reserve(text.size());
  text.for_each([&](const PairView& pair) {
    hashes.emplace_back(Random(hash(pair.source)).next() ^ hash(pair.target), hashes.size());
  });
  std::ranges::sort(hashes);
  std::vector<bool> repeats(hashes.size());
  for (size_t i = 1; i < hashes.size(); ++i) {
    repeats[hashes[i].second] = hashes[i].first == hashes[i - 1].first;
  }
  return repeats;
}

void filter_text(Spool& text, const DataOptions& data, Drops& drops, Drops& warnings) {
  const std::vector<bool> repeats = find_repeats(text);
  size_t index = 0;
  text.remove_if([&](const PairView& pair) {
    const auto judge = [&](bool applies, bool is_dropped, const char* reason) {
      if (applies) (is_dropped ? drops : warnings).count(reason, pair);
      return applies && is_dropped;
    };
    return judge(repeats[index++], data.drop_duplicates, kDuplicate) ||
           judge(pair.source == pair.target, data.drop_untranslated, kUntranslated);
  });
}

ParallelText hold_out(Spool& text, const DataOptions& data, const Languages& direction,
                      uint64_t seed, Drops& drops) {
  if (data.hold_out == 0) return {};
  const std::vector<bool> belongs = corpora_of(direction, data);
  std::vector<bool> is_drawn_from;
  for (const auto& corpus : data.training_corpora())
    is_drawn_from.push_back(belongs[is_drawn_from.size()] && corpus.translate_with.empty() &&
                            !corpus.back_translated);
  if (std::ranges::count(is_drawn_from, true) == 0) is_drawn_from = belongs;
  size_t pairs = 0;
  size_t spare = 0;
  text.for_each([&](const PairView& pair) {
    pairs += is_drawn_from[pair.corpus] ? 1 : 0;
    spare += belongs[pair.corpus] ? 1 : 0;
  });
  spare /= 10;
  Sampler sampler(pairs, std::min<size_t>(data.hold_out, pairs / 10), seed);
  std::vector<PairView> sample;
  std::unordered_map<std::string_view, size_t> copies;
  text.for_each([&](const PairView& pair) {
    if (!is_drawn_from[pair.corpus] || !sampler.takes_next()) return;
    sample.push_back(pair);
    copies[pair.source] = 0;
  });
  text.for_each([&](const PairView& pair) {
    if (!belongs[pair.corpus]) return;
    if (const auto found = copies.find(pair.source); found != copies.end()) ++found->second;
  });
  ParallelText held;
  std::unordered_set<std::string_view> sources;
  for (const PairView& pair : sample) {
    if (copies[pair.source] > spare || !sources.insert(pair.source).second) continue;
    spare -= copies[pair.source];
    held.push_back({std::string(pair.source), std::string(pair.target), direction});
  }
  const std::vector<bool> is_reverse = corpora_of({direction.target, direction.source}, data);
  text.remove_if([&](const PairView& pair) {
    const bool is_held = belongs[pair.corpus]
                             ? sources.contains(pair.source)
                             : is_reverse[pair.corpus] && sources.contains(pair.target);
    if (is_held) drops.count("held out for validation", pair);
    return is_held;
  });
  return held;
}

}  // namespace tolk
