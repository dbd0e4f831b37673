#include "text/word_cache.h"

#include <ranges>

namespace tolk {

void WordCache::encode(std::string_view text, Tokens& into) {
  // Frequent words come early and stay. Longer ones are clauses of a script without spaces.
  constexpr size_t kMostWords = 200'000;
  constexpr size_t kLongestWord = 48;
  const auto append = [&](const Tokens& cut) { into.insert(into.end(), cut.begin(), cut.end()); };
  // An imported tokenizer may have pieces that span a space.
  if (tokenizer_.vocabulary()) return append(tokenizer_.encode(text));
  for (const auto letters : text | std::views::split(' ')) {
    std::string word(letters.begin(), letters.end());
    if (const auto known = tokens_of_word_.find(word); known != tokens_of_word_.end()) {
      append(known->second);
      continue;
    }
    Tokens cut = tokenizer_.encode(word);
    append(cut);
    if (tokens_of_word_.size() < kMostWords && word.size() <= kLongestWord) {
      tokens_of_word_.emplace(std::move(word), std::move(cut));
    }
  }
}

}  // namespace tolk
