#include "corpus/joined_pairs.h"

#include <algorithm>

#include "text/regex.h"

namespace tolk {
namespace {

bool ends_in_stop(std::span<const Token> side, const Tokenizer& tokenizer) {
  static const Regex stop(R"(^▁?\p{Sentence_Terminal}$)");
  return stop.find(tokenizer.piece(side.back())).has_value();
}

Tokens concatenate(std::span<const Token> first, std::span<const Token> second) {
  Tokens tokens(first.begin(), first.end());
  tokens.insert(tokens.end(), second.begin(), second.end());
  return tokens;
}

}  // namespace

std::span<const Token> leading_tags(std::span<const Token> source, const Tokenizer& tokenizer) {
  const auto text = std::ranges::find_if(source, [&](Token token) {
    return token != tokenizer.special_tokens().bos &&
           std::ranges::count(tokenizer.language_tags(), tokenizer.piece(token)) == 0;
  });
  return {source.begin(), text};
}

std::vector<Example> join_pairs(std::span<const Example> pairs, double chance, size_t max_tokens,
                                const Tokenizers& tokenizers, Random random,
                                std::deque<AugmentedPair>& storage) {
  std::vector<Example> joined;
  for (const Example& pair : pairs) {
    if (joined.empty() || !random.happens(chance)) {
      joined.push_back(pair);
      continue;
    }
    Example last = joined.back();
    const auto tags = leading_tags(pair.source, tokenizers.source());
    const auto text = pair.source.subspan(tags.size());
    if (!std::ranges::equal(tags, leading_tags(last.source, tokenizers.source())) ||
        last.source.size() + text.size() > max_tokens ||
        last.target.size() + pair.target.size() > max_tokens) {
      joined.push_back(pair);
      continue;
    }
    // With a full stop at each seam, a model learns long lines, but not long sentences.
    if (ends_in_stop(last.source, tokenizers.source()) &&
        ends_in_stop(last.target, tokenizers.target()))
      last = {last.source.first(last.source.size() - 1), last.target.first(last.target.size() - 1)};
    const auto& [source, target] =
        storage.emplace_back(concatenate(last.source, text), concatenate(last.target, pair.target));
    joined.back() = {source, target};
  }
  return joined;
}

}  // namespace tolk
