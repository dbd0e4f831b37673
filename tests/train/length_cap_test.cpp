#include "train/plan/length_cap.h"

#include <catch2/generators/catch_generators.hpp>

#include "base/random.h"
#include "support/corpus.h"

namespace tolk::test {
namespace {

// Targets are `ratio` times as long as their sources, give or take. One in 2,000 is misaligned.
EncodedCorpus corpus_with(int size, double ratio, uint64_t seed) {
  Random random(seed);
  return corpus_of(size, [&](int index) {
    const size_t source = 5 + random.below(30);
    const auto target = static_cast<size_t>(ratio * static_cast<double>(source)) + random.below(8);
    return std::pair(Tokens(source, 3), Tokens(index % 2000 == 1999 ? 240 : target, 3));
  });
}

size_t cap(const DecodingOptions& options, size_t source) {
  return options.scaled_length(source) + options.max_extra_tokens;
}

int count_over(const EncodedCorpus& corpus, const DecodingOptions& options) {
  int over = 0;
  for (size_t i = 0; i < corpus.size(); ++i) {
    over += corpus[i].target.size() > cap(options, corpus[i].source.size()) ? 1 : 0;
  }
  return over;
}

}  // namespace

TEST_CASE("a learned length cap fits unseen pairs, longer ones too, and ignores misaligned ones") {
  const double ratio = GENERATE(0.5, 1.0, 3.0);
  DecodingOptions options;
  learn_length_cap(corpus_with(4000, ratio, 1), options);
  CHECK(count_over(corpus_with(1999, ratio, 2), options) == 0);
  CHECK(static_cast<double>(cap(options, 20)) < (1.3 * 20 * ratio) + 14);
  CHECK(static_cast<double>(cap(options, 200)) > 1.2 * 200 * ratio);
}

TEST_CASE("a small corpus keeps the paper's length cap, and fine-tuning only widens one") {
  DecodingOptions options;
  learn_length_cap(corpus_with(999, 1, 1), options);
  widen_length_cap(corpus_with(999, 1, 1), options);
  CHECK(cap(options, 20) == 70);
  widen_length_cap(corpus_with(50, 4, 1), options);
  CHECK(count_over(corpus_with(50, 4, 1), options) == 0);
}

}  // namespace tolk::test
