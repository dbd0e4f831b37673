#include "text/word_cache.h"

#include <ranges>

namespace tolk {

void WordCache::encode(std::string_view text, Tokens& into) {
  // Frequent words come early and stay. Longer ones are clauses of a script without spaces.
  constexpr size_t kMostWords = 200'000;
  constexpr size_t kLongestWord = 48;
  const auto append = [&](const Tokens& tokens) {
    into.insert(into.end(), tokens.begin(), tokens.end());
  };
  if (!tokenizer_.splits_at_spaces()) return append(tokenizer_.encode_normalized(text));
  for (const auto letters : text | std::views::split(' ')) {
    std::string word(letters.begin(), letters.end());
    if (const auto known = tokens_of_word_.find(word); known != tokens_of_word_.end()) {
      append(known->second);
      continue;
    }
    Tokens tokens = tokenizer_.encode_normalized(word);
    append(tokens);
    if (tokens_of_word_.size() < kMostWords && word.size() <= kLongestWord) {
      tokens_of_word_.emplace(std::move(word), std::move(tokens));
    }
  }
}

}  // namespace tolk
