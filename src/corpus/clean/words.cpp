#include "corpus/clean/words.h"

#include <algorithm>

#include "text/unicode.h"

namespace tolk::clean {
namespace {

// Short enough to join a word's inflected forms, which a small corpus has too few of.
constexpr size_t kStemLetters = 4;
// The work on a pair grows with the product of its lengths.
constexpr size_t kMostStems = 200;

uint32_t hash_of(std::u32string_view letters) {
  return static_cast<uint32_t>(std::hash<std::u32string_view>()(letters));
}

std::vector<uint32_t> sorted_trigrams(std::u32string_view text) {
  std::vector<uint32_t> trigrams;
  for (size_t i = 0; i + 3 <= text.size(); ++i) trigrams.push_back(hash_of(text.substr(i, 3)));
  std::ranges::sort(trigrams);
  return trigrams;
}

}  // namespace

Words::Words(std::u32string lower_case) : text(std::move(lower_case)) {
  for (size_t begin = 0, end = 0; begin < text.size() && stems.size() < kMostStems; begin = end) {
    end = begin + 1;
    if (text[begin] == U' ') continue;
    while (joins_word(text[begin]) && end < text.size() && joins_word(text[end])) ++end;
    stems.push_back(
        hash_of(std::u32string_view(text).substr(begin, std::min(end - begin, kStemLetters))));
  }
}

Words Words::of(std::string_view line) { return Words(to_code_points(fold_case(normalize(line)))); }

float spelling_overlap(const WordsPair& pair) {
  const auto source = sorted_trigrams(pair[0].text);
  const auto target = sorted_trigrams(pair[1].text);
  std::vector<uint32_t> shared;
  std::ranges::set_intersection(source, target, std::back_inserter(shared));
  return 2 * static_cast<float>(shared.size()) /
         static_cast<float>(source.size() + target.size() + 1);
}

}  // namespace tolk::clean
