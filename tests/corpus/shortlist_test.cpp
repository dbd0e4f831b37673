#include "corpus/shortlist.h"

#include <algorithm>

#include "base/random.h"
#include "support/corpus.h"

namespace tolk::test {

TEST_CASE("a shortlist has each word's translation, and leaves most of the vocabulary out") {
  // Source word w means 5,000 + w, and there are so many that frequency cannot tell.
  constexpr int kWords = 5000;
  Random random(1);
  const auto sentence = [&] {
    Tokens words(12);
    for (Token& word : words) word = 3 + static_cast<Token>(random.below(kWords - 3));
    return words;
  };
  const auto translation = [&](Tokens words) {
    for (Token& word : words) word += kWords;
    random.shuffle(words);
    return words;
  };
  const EncodedCorpus corpus = corpus_of(8000, [&](int /*index*/) {
    const Tokens source = sentence();
    return std::pair(source, translation(source));
  });
  const Shortlist shortlist = learn_shortlist(corpus, {2 * kWords, 2 * kWords}, /*is_joint=*/true);
  for (int trial = 0; trial < 50; ++trial) {
    const Tokens source = sentence();
    const Tokens tokens = shortlist.tokens_for(source);
    CHECK(tokens.size() < kWords / 2);
    for (const Token token : translation(source)) CHECK(std::ranges::count(tokens, token) > 0);
    for (const Token token : source) CHECK(std::ranges::count(tokens, token) > 0);
  }
}

}  // namespace tolk::test
