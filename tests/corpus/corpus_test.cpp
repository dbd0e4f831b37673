#include <catch2/generators/catch_generators.hpp>
#include <set>

#include "base/locked_folder.h"
#include "corpus/batch_stream.h"
#include "support/refusal.h"
#include "support/sample.h"

namespace tolk::test {
namespace {

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

std::string numbers(int first, int count, int modulo = 1'000'000) {
  std::string lines;
  for (int i = first; i < first + count; ++i) lines += std::to_string(i % modulo) + '\n';
  return lines;
}

struct Corpus {
  Scratch scratch;
  Config config;
  DataOptions& options = config.data;

  void set(CorpusOptions& corpus, const std::string& source, const std::string& target) {
    corpus.src = scratch.write(fmt::format("{}/a.en", fmt::ptr(&corpus)), source);
    corpus.tgt = scratch.write(fmt::format("{}/a.de", fmt::ptr(&corpus)), target);
  }

  TrainingData load(int threads = 1) const {
    return TrainingText(options, 1).encode(sample_tokenizers(), 1024, threads);
  }

  // Each epoch's examples, as `describe` has them.
  auto epochs(const TrainingData& data, int count, int threads, const auto& describe) const {
    BatchStream stream(data, config, threads);
    std::vector<std::vector<decltype(describe(Example()))>> all(count);
    for (DataPosition position; position.epoch < count;) {
      auto& epoch = all[position.epoch];
      for (const Example& example : stream.next(position, 1)) epoch.push_back(describe(example));
    }
    return all;
  }
};

std::string text_of(const Example& example) {
  return sample_tokenizer().decode(example.source) + "|" +
         sample_tokenizer().decode(example.target);
}

Tokens tokens_of(std::span<const Token> side) { return {side.begin(), side.end()}; }

}  // namespace

TEST_CASE_METHOD(Corpus, "bad pairs are dropped as pairs, and counted by reason") {
  set(options.train, "der\n\ndie\n" + repeated("der ", 30) + "\nder\ndas\n",
      "die\nder\n \t\n" + repeated("der ", 30) + "\n" + repeated("der ", 10) + "\nder die\n");
  options.max_tokens = 20;
  const TrainingData data = load();
  REQUIRE(data.train.size() == 2);
  CHECK(text_of(data.train[1]) == "das|der die");
  CHECK_THAT(data.drops.describe(),
             has("2 with an empty side") && has("1 too long") && has("1 with a wild"));
  CHECK(data.drops.reasons.at(kTooLong).first.at(0).line == 4);
  options.min_tokens = 15;
  CHECK_THAT(refusal([&] { load(); }), has("no pair is left") && has("3 too short"));
}

TEST_CASE_METHOD(Corpus, "duplicates and untranslated pairs are counted, and dropped if asked") {
  set(options.train, "a\na\nab\nc\n", "bc\nd\nc\nc\n");
  set(options.corpora["more"], " a\n", "bc\n");
  CHECK(load().train.size() == 5);
  CHECK_THAT(load().warnings.describe(), has("1 repeating") && has("1 untranslated"));
  options.drop_duplicates = options.drop_untranslated = true;
  CHECK(load().train.size() == 3);
  CHECK_THAT(load().drops.describe(), has("1 repeating") && has("1 untranslated"));
}

TEST_CASE_METHOD(Corpus, "a few broken lines in a large corpus are dropped, and many are refused") {
  const std::string good = repeated("a\n", 200);
  set(options.train, good + "b\nc\n", good + "T\xFCr\nd\n");
  const TrainingData data = load();
  REQUIRE(data.train.size() == 201);
  CHECK(text_of(data.train[200]) == "c|d");
  CHECK(data.drops.describe() == "1 not valid UTF-8");
  set(options.corpora["small"], "a\nb\n", "a\nT\xFCr\n");
  CHECK_THAT(refusal([&] { load(); }), has("a.de:2:") && has("--encoding"));
}

TEST_CASE_METHOD(Corpus, "held-out sources are gone from the training text; others are counted") {
  set(options.train, numbers(0, 100, 50), numbers(0, 100));
  options.hold_out = 10;
  const TrainingData data = load();
  CHECK(data.valid.size() == 5);  // with its twin, each takes two of the ten that can be spared
  CHECK(count_overlap(data) == 0);
  CHECK(data.train.size() == 90);
  CHECK(data.drops.total() == 10);
  set(options.valid, " 7 \n49\n50\n", "a\nb\nc\n");
  CHECK(count_overlap(load()) == 2);
}

TEST_CASE_METHOD(Corpus, "encoding on any number of threads gives the tokenizer's own tokens") {
  const std::vector<std::string> lines = sample_lines("train.de");
  const std::string text = repeated(read_file(source_file("data/sample/train.de")), 3) + "a▁b 好\n";
  set(options.train, text, text);
  const TrainingData data = load(GENERATE(1, 3));
  REQUIRE(data.train.size() == (3 * lines.size()) + 1);
  for (size_t i = 0; i < 3 * lines.size(); i += 7) {
    REQUIRE(tokens_of(data.train[i].target) == sample_tokenizer().encode(lines[i % lines.size()]));
  }
  CHECK(text_of(data.train[3 * lines.size()]) == "a▁b 好|a▁b 好");
}

TEST_CASE_METHOD(Corpus, "the cache is used until the corpus changes, or it is damaged") {
  options.cache = scratch / "cache";
  set(options.train, "a\n", "b\n");
  int made = 0;
  const auto entry = [&](const std::string& key) {
    const MappedFile file = CorpusCache(options).get(
        "kind", key, [&](BufferedWriter& into) { into.write(std::to_string(++made)); });
    return std::string(file.bytes());
  };
  CHECK(entry("x") == "1");
  CHECK(entry("y") == "2");
  CHECK(entry("x") == "1");

  const auto time = fs::last_write_time(options.train.tgt);
  write_file(options.train.tgt, "c\n");
  fs::last_write_time(options.train.tgt, time);  // neither size nor time tells
  CHECK(entry("x") == "3");
  const Path folder = *fs::directory_iterator(options.cache);
  REQUIRE(fs::remove(folder / kLockFile));
  REQUIRE(std::distance(fs::directory_iterator(folder), {}) == 1);
  const Path file = *fs::directory_iterator(folder);
  write_file(file, "9" + read_file(file).substr(1));
  CHECK(entry("x") == "4");

  CHECK(text_of(load().train[0]) == "a|c");
  CHECK(text_of(load().train[0]) == "a|c");
  options.min_tokens = 9;
  CHECK_THAT(refusal([&] { load(); }), has("1 too short"));
}

TEST_CASE_METHOD(Corpus, "a corpus comes as often in an epoch as its weight says") {
  set(options.train, numbers(0, 100), repeated("half\n", 100));
  set(options.corpora["a"], "\n", "\n");
  set(options.corpora["b"], numbers(100, 10), repeated("more\n", 10));
  options.train.weight = 0.5;
  options.corpora["b"].weight = 2.5;
  config.tokenizer.sampling = GENERATE(0.0, 0.1);
  std::set<std::string> ever;
  for (const auto& epoch : epochs(load(), 12, 1, text_of)) {
    CHECK(std::ranges::count_if(epoch, [](auto& text) { return text.ends_with("half"); }) == 50);
    CHECK(epoch.size() == 75);
    CHECK(std::set(epoch.begin(), epoch.end()).size() == 60);
    ever.insert(epoch.begin(), epoch.end());
  }
  CHECK(ever.size() == 110);
}

TEST_CASE_METHOD(Corpus, "subword sampling differs by epoch, and not by the number of threads") {
  const std::string text = repeated(sample_lines("valid.de").front() + '\n', 9000);
  set(options.train, text, text);
  config.tokenizer.sampling = 0.2;
  const auto cuts = [&](int threads) {
    return epochs(load(), 2, threads, [](const Example& one) { return tokens_of(one.target); });
  };
  const auto alone = cuts(1);
  CHECK((alone == cuts(3)));
  CHECK((std::multiset(alone[0].begin(), alone[0].end()) !=
         std::multiset(alone[1].begin(), alone[1].end())));
}

TEST_CASE_METHOD(Corpus, "two-way steps turn half of the pairs round, and then stop") {
  set(options.train, repeated("a\n", 4), repeated("b\n", 4));
  config.training.two_way_steps = 1;
  const TrainingData data = load();
  BatchStream stream(data, config, 1);
  DataPosition position;
  const auto turned = [](const Example& example) { return text_of(example) == "b|a"; };
  CHECK(std::ranges::count_if(stream.next(position, 1), turned) == 2);
  CHECK(std::ranges::count_if(stream.next(position, 2), turned) == 0);
}

TEST_CASE("an epoch holds every pair once, in batches within the token limit, and so do shares") {
  Random random(3);
  const EncodedCorpus corpus(map_temporary(fs::temp_directory_path(), [&](BufferedWriter& file) {
    CorpusWriter writer(file);
    for (Token id = 0; id < 500; ++id) {
      writer.add(
          {Tokens(1 + random.below(id == 7 ? 900 : 30), id), Tokens(1 + random.below(30), id)}, 0);
    }
    writer.finish();
  }));
  const TrainingOptions options{.batch_tokens = 100, .group_by_length = GENERATE(false, true)};
  const auto order = [&](uint64_t seed, int ranks) {
    const Epoch epoch(corpus, {1}, options, Random(seed));
    Tokens ids;
    for (size_t i = 0; i < epoch.size(); ++i) {
      const std::vector<Example> batch = epoch.batch(corpus, i);
      int64_t source_tokens = 0;
      int64_t target_tokens = 0;
      for (int rank = 0; rank < ranks; ++rank) {
        for (const Example& example : share_of(batch, rank, ranks)) {
          ids.push_back(example.source.front());
          source_tokens += example.source_tokens();
          target_tokens += example.target_tokens();
        }
      }
      CHECK((batch.size() == 1 || std::max(source_tokens, target_tokens) <= 100));
    }
    CHECK(epoch.size() < 130);
    return ids;
  };
  const Tokens ids = order(1, 1);
  CHECK(ids.size() == 500);
  CHECK(std::set(ids.begin(), ids.end()).size() == 500);
  CHECK(order(1, 7) == ids);
  CHECK(order(2, 1) != ids);
}

TEST_CASE("an epoch of too many pairs is refused, and passes with the lower weights advised") {
  const EncodedCorpus corpus(map_temporary(fs::temp_directory_path(), [](BufferedWriter& file) {
    CorpusWriter writer(file);
    writer.add({Tokens{5}, Tokens{6}}, 0);
    writer.finish();
  }));
  const auto epoch = [&](double weight) { return Epoch(corpus, {weight}, {}, Random(1)); };
  CHECK_THAT(refusal([&] { epoch(1e10); }), has("lower the weights"));
  CHECK(epoch(3).batch(corpus, 0).size() == 3);
}

}  // namespace tolk::test
