#include "train/start/lexical_embeddings.h"

#include <catch2/generators/catch_generators.hpp>

#include "base/random.h"
#include "support/corpus.h"
#include "support/tensors.h"

namespace tolk::test {

TEST_CASE("a subword's embedding starts nearest to its translation's") {
  constexpr int kFirst = 3;
  constexpr int kWords = 50;
  constexpr int kSize = kFirst + (2 * kWords);
  Random random(1);
  const EncodedCorpus corpus = corpus_of(600, [&](int /*index*/) {
    std::pair<Tokens, Tokens> pair;
    for (int i = 0; i < 5; ++i) {
      pair.first.push_back(kFirst + static_cast<Token>(random.below(kWords)));
      pair.second.push_back(pair.first.back() + kWords);
    }
    random.shuffle(pair.second);
    return pair;
  });
  const bool is_joint = GENERATE(true, false);
  const int width = GENERATE(32, 256);  // the second is more than the subwords
  at::manual_seed(1);
  const auto [source, target] = lexical_embeddings(corpus, {kSize, kSize}, is_joint, width);
  check_close(source.norm(2, {1}), at::ones({kSize}));
  const Tensor similarity =
      source.narrow(0, kFirst, kWords).mm(target.narrow(0, kFirst + kWords, kWords).t());
  CHECK(similarity.argmax(1).equal(at::arange(kWords)));
}

}  // namespace tolk::test
