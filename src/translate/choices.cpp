#include "translate/choices.h"

#include <algorithm>

#include "translate/mbr.h"

namespace tolk {
namespace {

Choices best_choices(std::span<const SearchResult> found, size_t count) {
  struct Choice {
    double score;
    size_t before;  // among the choices for the sentences before
    size_t hypothesis;
  };
  std::vector<std::vector<Choice>> best{{Choice{}}};
  for (const SearchResult& sentence : found) {
    std::vector<Choice> next;
    for (size_t before = 0; before < best.back().size(); ++before) {
      for (size_t i = 0; i < sentence.hypotheses.size() && (before + 1) * (i + 1) <= count; ++i) {
        next.push_back({best.back()[before].score + sentence.hypotheses[i].score, before, i});
      }
    }
    std::ranges::stable_sort(next, std::greater(), &Choice::score);
    next.resize(std::min(next.size(), count));
    best.push_back(std::move(next));
  }
  Choices choices(best.back().size(), std::vector<size_t>(found.size()));
  for (size_t rank = 0; rank < choices.size(); ++rank) {
    for (size_t sentence = found.size(), at = rank; sentence > 0;
         at = best[sentence--][at].before) {
      choices[rank][sentence - 1] = best[sentence][at].hypothesis;
    }
  }
  return choices;
}

// A sentence that runs out of samples has its best again.
Choices mbr_choices(std::span<const SearchResult> found, size_t count, const Tokenizer& target) {
  std::vector<std::vector<size_t>> ranked;
  size_t most = 0;
  for (const SearchResult& sentence : found) {
    std::vector<std::string> samples;
    samples.reserve(sentence.hypotheses.size());
    for (const Hypothesis& sample : sentence.hypotheses)
      samples.push_back(target.decode(sample.tokens));
    ranked.push_back(rank_by_expected_chrf(samples));
    most = std::max(most, ranked.back().size());
  }
  Choices choices(std::min(count, most));
  for (size_t rank = 0; rank < choices.size(); ++rank) {
    for (const auto& order : ranked) choices[rank].push_back(order[rank < order.size() ? rank : 0]);
  }
  return choices;
}

}  // namespace

Choices choose_hypotheses(std::span<const SearchResult> found, size_t count,
                          const DecodingOptions& options, const Tokenizer& target) {
  if (options.mbr_samples > 0) return mbr_choices(found, count, target);
  if (options.temperature == 0) return best_choices(found, count);
  Choices choices;
  for (size_t sample = 0; sample < count; ++sample) choices.emplace_back(found.size(), sample);
  return choices;
}

}  // namespace tolk
