#include "corpus/clean/pair_features.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "text/unicode.h"

namespace tolk::clean {
namespace {

float log_length(const Words& side) { return std::log(static_cast<float>(side.text.size() + 2)); }
float log_ratio(const WordsPair& pair) { return log_length(pair[1]) - log_length(pair[0]); }

float mean_of(std::span<const float> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<float>(values.size() + 1);
}

float share_of(const auto& items, const auto& holds) {
  return static_cast<float>(std::ranges::count_if(items, holds)) /
         static_cast<float>(items.size() + 1);
}

bool ends_in_word(const Words& side) {
  return side.text.empty() || joins_word(side.text.back()) || is_unspaced(side.text.back());
}

}  // namespace

PairStatistics::PairStatistics(std::span<const WordsPair* const> good) : lexicon_(good) {
  for (const WordsPair* pair : good) {
    for (const size_t side : {0, 1}) spelling_[side].count((*pair)[side].text, 1);
    mean_log_ratio_ += log_ratio(*pair) / static_cast<float>(good.size());
  }
}

void PairStatistics::count(const WordsPair& pair, float weight) {
  lexicon_.count(pair, weight);
  for (const size_t side : {0, 1}) spelling_[side].count(pair[side].text, weight);
}

Features PairStatistics::measure(const WordsPair& pair) const {
  const float excess = std::clamp(log_ratio(pair) - mean_log_ratio_, -2.0F, 2.0F);
  Features features{excess, std::abs(excess), std::sqrt(spelling_overlap(pair)),
                    ends_in_word(pair[0]) == ends_in_word(pair[1]) ? 0.0F : 1.0F};
  const auto evidence = lexicon_.evidence(pair);
  for (const size_t side : {0, 1}) {
    const std::span<const float> all = evidence[side];
    const auto own = spelling_[side].score(pair[side].text);
    const auto other = spelling_[1 - side].score(pair[side].text);
    const auto is_new = [&](uint32_t stem) {
      return lexicon_.occurrences(side, stem) < 0.5F &&
             std::ranges::count(pair[1 - side].stems, stem) == 0;
    };
    features.insert(
        features.end(),
        {log_length(pair[side]), std::asinh(std::reduce(all.begin(), all.end()) / 4), mean_of(all),
         mean_of(all.first(all.size() / 2)), mean_of(all.last((all.size() + 2) / 3)),
         share_of(all, [](float one) { return one < -1; }),
         share_of(all, [](float one) { return one > 2; }), share_of(pair[side].stems, is_new),
         own.mean, own.mean - other.mean, own.ending, ends_in_word(pair[side]) ? 1.0F : 0.0F});
  }
  return features;
}

}  // namespace tolk::clean
