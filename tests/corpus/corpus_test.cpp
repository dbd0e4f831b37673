#include <catch2/generators/catch_generators.hpp>
#include <set>

#include "corpus/batches.h"
#include "support/refusal.h"
#include "support/sample.h"

namespace tolk::test {
namespace {

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

ParallelText training_text(const std::string& source, const std::string& target, Drops& drops) {
  const Scratch scratch;
  DataOptions data;
  data.train = {scratch.write("a.en", source), scratch.write("a.de", target)};
  return read_training_text(data, drops);
}

}  // namespace

TEST_CASE("C2: bad pairs are dropped as pairs, and counted by reason") {
  Drops drops;
  const ParallelText text = training_text(
      "der\n\ndie\n" + repeated("der ", 30) + "\nder\ndas\n",
      "die\nder\n \t\n" + repeated("der ", 30) + "\n" + repeated("der ", 10) + "\nder die\n",
      drops);
  const EncodedCorpus corpus = encode_corpus(text, sample_tokenizer(), {20, 9}, drops);
  REQUIRE(corpus.size() == 2);
  CHECK(sample_tokenizer().decode(corpus[1].source) == "das");
  CHECK(sample_tokenizer().decode(corpus[1].target) == "der die");
  CHECK_THAT(drops.describe(),
             has("2 with an empty side") && has("1 too long") && has("1 with a wild"));
}

TEST_CASE("T4: a few broken lines in a large corpus are dropped, and many are refused") {
  Drops drops;
  const std::string good = repeated("a\n", 200);
  const ParallelText text = training_text(good + "b\nc\n", good + "T\xFCr\nd\n", drops);
  CHECK(text.size() == 201);
  CHECK(text.back().source + text.back().target == "cd");
  CHECK(drops.describe() == "1 not valid UTF-8");
  CHECK_THAT(refusal([&] { training_text("a\nb\n", "a\nT\xFCr\n", drops); }),
             has("a.de:2") && has("--encoding"));
}

TEST_CASE("held-out sources are gone from the training text, repeats too") {
  ParallelText text;
  for (int i = 0; i < 100; ++i) text.push_back({std::to_string(i % 50), std::to_string(i)});
  const ParallelText all = text;
  Drops drops;
  const ParallelText held = hold_out(text, 10, 1, drops);
  CHECK(held.size() == 5);  // with its twin, each takes two of the ten pairs that can be spared
  CHECK(count_overlap(all, held) == 5);
  CHECK(count_overlap(text, held) == 0);
  CHECK(text.size() == 90);
  CHECK(drops.total() == 10);
}

TEST_CASE("an epoch holds every pair once, in batches within the token limit") {
  Random random(3);
  EncodedCorpus corpus;
  for (Token id = 0; id < 500; ++id) {
    corpus.add(
        {Tokens(1 + random.below(id == 7 ? 900 : 30), id), Tokens(1 + random.below(30), id)});
  }
  const TrainingOptions options{.batch_tokens = 100, .group_by_length = GENERATE(false, true)};
  const auto order = [&](uint64_t seed) {
    const Epoch epoch(corpus, options, Random(seed));
    Tokens ids;
    for (size_t i = 0; i < epoch.size(); ++i) {
      const std::vector<Example> batch = epoch.batch(corpus, i);
      int64_t source_tokens = 0;
      int64_t target_tokens = 0;
      for (const Example& example : batch) {
        ids.push_back(example.source.front());
        source_tokens += example.source_tokens();
        target_tokens += example.target_tokens();
      }
      CHECK((batch.size() == 1 || std::max(source_tokens, target_tokens) <= 100));
    }
    CHECK(epoch.size() < 130);
    return ids;
  };
  const Tokens ids = order(1);
  CHECK(ids.size() == 500);
  CHECK(std::set(ids.begin(), ids.end()).size() == 500);
  CHECK(order(1) == ids);
  CHECK(order(2) != ids);
}

}  // namespace tolk::test
