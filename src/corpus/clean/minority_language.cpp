#include "corpus/clean/minority_language.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace tolk::clean {
namespace {

constexpr size_t kNgramLength = 4;
constexpr size_t kNgramSlots = 1 << 20;

void for_each_ngram(std::u32string_view text, const auto& visit) {
  for (size_t i = 0; i + kNgramLength <= text.size(); ++i)
    visit(std::hash<std::u32string_view>()(text.substr(i, kNgramLength)) % kNgramSlots);
}

// Naive Bayes on one side's character n-grams: for each pair, the mean log odds of the group
// against the rest, by the other pairs' counts. With an empty group, how rare its n-grams are.
std::vector<float> group_scores(std::span<const WordsPair* const> pairs, size_t side,
                                const std::vector<bool>& in_group) {
  constexpr float kPriorNgrams = 5000;  // of the group's n-grams, spread as the rest has them
  constexpr float kShortText = 20;      // n-grams; so few prove little
  std::array counts{std::vector<float>(kNgramSlots), std::vector<float>(kNgramSlots)};
  std::array<double, 2> totals{};
  for (size_t i = 0; i < pairs.size(); ++i) {
    for_each_ngram((*pairs[i])[side].text, [&](size_t ngram) {
      ++counts[in_group[i] ? 1 : 0][ngram];
      ++totals[in_group[i] ? 1 : 0];
    });
  }
  const auto of_rest = static_cast<float>(totals[0] + 1);
  const auto of_group = static_cast<float>(totals[1]);
  std::vector<float> scores(pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    const float own = in_group[i] ? 1 : 0;
    const auto length = static_cast<float>((*pairs[i])[side].text.size());
    for_each_ngram((*pairs[i])[side].text, [&](size_t ngram) {
      const float rest = (counts[0][ngram] - (1 - own) + 0.5F) / of_rest;
      const float group =
          (counts[1][ngram] - own + (kPriorNgrams * rest)) / (of_group + kPriorNgrams);
      scores[i] +=
          of_group == 0 ? -std::log(rest) / length : std::log(group / rest) / (length + kShortText);
    });
  }
  return scores;
}

// How much of its words the group has in common with the rest, from 0 to 1. Those that a pair has
// on both sides, such as names and tags, are of no language.
float word_overlap(std::span<const WordsPair* const> pairs, size_t side,
                   const std::vector<bool>& in_group) {
  std::unordered_map<uint32_t, std::array<double, 2>> counts;
  std::array<double, 2> totals{1, 1};
  for (size_t i = 0; i < pairs.size(); ++i) {
    for (const uint32_t stem : (*pairs[i])[side].stems) {
      if (std::ranges::count((*pairs[i])[1 - side].stems, stem) > 0) continue;
      ++counts[stem][in_group[i] ? 1 : 0];
      ++totals[in_group[i] ? 1 : 0];
    }
  }
  double overlap = 0;
  for (const auto& [stem, count] : counts)
    overlap += std::min(count[0] / totals[0], count[1] / totals[1]);
  return static_cast<float>(overlap);
}

}  // namespace

// A topic sets both sides of its pairs apart, and a language only one.
std::vector<bool> find_minority_language(std::span<const WordsPair* const> pairs, size_t side) {
  constexpr int kGroupPasses = 10;
  constexpr size_t kFirstShare = 20;  // one in so many
  constexpr float kLeastOdds = 0.5F;
  std::vector<bool> in_group(pairs.size());
  float group_odds = 0;  // summed
  for (int pass = 0; pass < kGroupPasses; ++pass) {
    std::vector<float> scores = group_scores(pairs, side, in_group);
    const std::vector<float> others = group_scores(pairs, 1 - side, in_group);
    for (size_t i = 0; i < pairs.size(); ++i)
      scores[i] -= pass == 0 ? others[i] : std::max(others[i], 0.0F);
    // Less at first, while the group is mixed. One that is no language then dwindles.
    float least = kLeastOdds * std::min(1.0F, static_cast<float>(pass + 1) / 5);
    if (pass == 0) {
      std::vector<float> sorted = scores;
      std::ranges::sort(sorted, std::greater());
      least = sorted[sorted.size() / kFirstShare];
    }
    group_odds = 0;
    for (size_t i = 0; i < pairs.size(); ++i) {
      in_group[i] = scores[i] > least;
      group_odds += in_group[i] ? scores[i] : 0;
    }
    if (std::ranges::count(in_group, true) == 0) break;
  }
  const auto members = static_cast<float>(std::ranges::count(in_group, true));
  const float share = members / static_cast<float>(pairs.size());
  // So many are rather a dialect of the corpus's language, and a faint few share some rare words.
  const bool stands_out = share < 0.15F && (share > 0.01F || group_odds > 2 * kLeastOdds * members);
  // Another spelling of one language keeps about 0.75 of the overlap, and a close relative 0.5.
  const bool is_language = stands_out && word_overlap(pairs, side, in_group) <
                                             0.6F * word_overlap(pairs, 1 - side, in_group);
  return is_language ? in_group : std::vector<bool>(pairs.size());
}

}  // namespace tolk::clean
