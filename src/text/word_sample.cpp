#include "text/word_sample.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>

#include "base/random.h"
#include "text/unicode.h"

namespace tolk {

std::vector<std::string> sample_words(std::span<const std::string_view> lines,
                                      double most_characters) {
  std::unordered_map<std::string_view, size_t> places;
  std::vector<std::pair<std::string_view, uint64_t>> counts;  // in the text's order
  for (const std::string_view line : lines) {
    for (const auto letters : line | std::views::split(' ')) {
      const std::string_view word(letters.begin(), letters.end());
      const auto [place, is_new] = places.try_emplace(word, counts.size());
      if (is_new) counts.emplace_back(word, 0);
      ++counts[place->second].second;
    }
  }

  // A word that is rarer than `floor` is kept with probability count / floor, and then counts as
  // floor, so that every piece keeps its expected frequency.
  std::map<uint64_t, double> characters_by_count;
  for (const auto& [word, count] : counts) {
    characters_by_count[count] += static_cast<double>(to_code_points(word).size());
  }
  const auto kept_characters = [&](uint64_t floor) {
    double sum = 0;
    for (const auto& [count, characters] : characters_by_count) {
      sum += characters * static_cast<double>(std::min(count, floor)) / static_cast<double>(floor);
    }
    return sum;
  };
  uint64_t floor = 1;
  while (kept_characters(floor) > most_characters) ++floor;
  if (floor == 1) return {};

  Random random(0);
  std::vector<std::string> words;
  for (const auto& [word, count] : counts) {
    if (random.below(floor) < count)
      words.push_back(fmt::format("{}\t{}", word, std::max(count, floor)));
  }
  return words;
}

}  // namespace tolk
