#include "corpus/copy_augmentation.h"

#include <algorithm>

namespace tolk {
namespace {

struct SpeltWord {
  std::u32string text;
  std::span<const Token> tokens;
};

// Those that follow a space, so that another word's tokens can take their place.
std::vector<SpeltWord> spelt_words(std::span<const Token> tokens, const Tokenizer& tokenizer) {
  std::vector<SpeltWord> words;
  for (auto first = tokens.begin(); first != tokens.end();) {
    const auto last = std::find_if_not(
        first + 1, tokens.end(), [&](Token token) { return tokenizer.continues_word(token); });
    const std::span word(std::exchange(first, last), last);
    if (!tokenizer.starts_word(word.front())) continue;
    std::u32string text = to_code_points(tokenizer.decode(word));
    if (!text.empty() && std::ranges::all_of(text, joins_word))
      words.push_back({std::move(text), word});
  }
  return words;
}

std::string made_up_number(Random& random) {
  constexpr uint64_t kMostDigits = 6;
  std::string number = std::to_string(1 + random.below(9));
  for (uint64_t more = random.below(kMostDigits); more > 0; --more)
    number += std::to_string(random.below(10));
  return number;
}

// From scraps of real words, so that it falls into subwords as a rare name does.
std::string made_up_name(const std::vector<std::u32string>& words, Random& random) {
  std::u32string letters;
  for (uint64_t scraps = 2 + random.below(3); scraps > 0; --scraps) {
    const std::u32string& word = words[random.below(words.size())];
    const uint64_t start = random.below(word.size());
    letters += word.substr(start, 1 + random.below(3));
  }
  std::string scraps;
  for (const char32_t letter : letters) append_utf8(scraps, letter);
  std::string name;
  for (const char32_t letter : to_code_points(fold_case(scraps)))
    append_utf8(name, name.empty() ? capital_of(letter) : letter);
  return name;
}

Tokens with_word_replaced(std::span<const Token> side, std::span<const Token> word,
                          const Tokens& replacement) {
  Tokens tokens(side.data(), word.data());
  tokens.insert(tokens.end(), replacement.begin(), replacement.end());
  tokens.insert(tokens.end(), word.data() + word.size(), side.data() + side.size());
  return tokens;
}

}  // namespace

std::optional<AugmentedPair> with_made_up_word(const Example& pair, const Tokenizers& tokenizers,
                                               Random& random) {
  const std::vector<SpeltWord> sources = spelt_words(pair.source, tokenizers.source());
  const std::vector<SpeltWord> targets = spelt_words(pair.target, tokenizers.target());
  std::vector<const SpeltWord*> shared;
  for (const SpeltWord& word : sources) {
    if (std::ranges::count(targets, word.text, &SpeltWord::text) == 1 &&
        std::ranges::count(sources, word.text, &SpeltWord::text) == 1) {
      shared.push_back(&word);
    }
  }
  if (shared.empty()) return std::nullopt;
  const SpeltWord& word = *shared[random.below(shared.size())];

  // A name in another script would be transliterated, and not copied.
  std::vector<std::u32string> in_its_script;
  for (const auto* side : {&sources, &targets}) {
    for (const SpeltWord& other : *side) {
      if (script_of(other.text.front()) == script_of(word.text.front()))
        in_its_script.push_back(other.text);
    }
  }
  const bool is_number = !has_letters(tokenizers.source().decode(word.tokens));
  const std::string made_up = is_number || random.below(3) == 0
                                  ? made_up_number(random)
                                  : made_up_name(in_its_script, random);
  const SpeltWord& copy = *std::ranges::find(targets, word.text, &SpeltWord::text);
  return AugmentedPair{
      with_word_replaced(pair.source, word.tokens, tokenizers.source().encode(made_up)),
      with_word_replaced(pair.target, copy.tokens, tokenizers.target().encode(made_up))};
}

}  // namespace tolk
