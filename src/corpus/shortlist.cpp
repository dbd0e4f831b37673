#include "corpus/shortlist.h"

#include <algorithm>

#include "corpus/ibm_model1.h"

namespace tolk {
namespace {

constexpr size_t kFrequentTokens = 300;
constexpr size_t kTranslationsOfAToken = 100;

// The `count` heaviest, and of equals the lower token.
Tokens best_of(std::vector<WeightedToken> all, size_t count) {
  const auto end = all.begin() + static_cast<ptrdiff_t>(std::min(count, all.size()));
  std::ranges::partial_sort(all, end, {},
                            [](WeightedToken one) { return std::pair(-one.weight, one.token); });
  Tokens tokens;
  std::ranges::transform(all.begin(), end, std::back_inserter(tokens), &WeightedToken::token);
  return tokens;
}

}  // namespace

Tokens Shortlist::tokens_for(const Tokens& source) const {
  Tokens tokens = frequent;
  for (const Token token : source) {
    const auto row = translations.begin() + (int64_t{token} * width);
    tokens.insert(tokens.end(), row, row + width);
  }
  return tokens;
}

Shortlist learn_shortlist(const EncodedCorpus& corpus, const Vocabularies& vocabularies,
                          bool is_joint) {
  const std::vector<Example> sample = even_sample(corpus);
  std::vector<WeightedToken> counts(vocabularies.target_size);
  for (Token token = 0; token < vocabularies.target_size; ++token) counts[token].token = token;
  for (const Example& pair : sample) {
    for (const Token token : pair.target) ++counts[token].weight;
  }
  Shortlist shortlist{best_of(counts, kFrequentTokens), kTranslationsOfAToken, {}};
  std::vector<bool> is_frequent(vocabularies.target_size);
  for (const Token token : shortlist.frequent) is_frequent[token] = true;
  const IbmModel1 model(sample, vocabularies.source_size, vocabularies.target_size);
  for (Token source = 0; source < vocabularies.source_size; ++source) {
    std::vector<WeightedToken> others = model.translations_of(source);
    std::erase_if(others, [&](WeightedToken one) { return is_frequent[one.token]; });
    Tokens row = best_of(std::move(others), kTranslationsOfAToken);
    if (is_joint) row.insert(row.begin(), source);
    row.resize(kTranslationsOfAToken, vocabularies.special.eos);
    shortlist.translations.insert(shortlist.translations.end(), row.begin(), row.end());
  }
  return shortlist;
}

}  // namespace tolk
