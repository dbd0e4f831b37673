#include "text/tokenizer.h"

#include <catch2/generators/catch_generators.hpp>
#include <future>
#include <regex>

#include "base/random.h"
#include "support/refusal.h"
#include "support/sample.h"
#include "text/learned_tokenizer.h"
#include "text/unicode.h"
#include "text/word_sample.h"

namespace tolk::test {
namespace {

LearnedTokenizer learn_tokenizer(const std::vector<std::string>& lines,
                                 const TokenizerOptions& options) {
  return LearnedTokenizer(learn_model(lines, options));
}

}  // namespace

TEST_CASE("any text survives encoding and decoding") {
  const std::vector<std::string> texts{
      "好，好？", "m²", "½",    "می\u200Cخواهم", "👩‍🔬", "ᚠᚢᚦ",   "ﬁn",
      "a▁b",      "⁇",  "</s>", "<s> a",         "<pad> <unk>", "<0x41>"};
  std::vector<std::string> corpus = sample_lines("valid.de");
  const bool seen_in_training = GENERATE(false, true);
  for (int i = 0; seen_in_training && i < 50; ++i)
    corpus.insert(corpus.end(), texts.begin(), texts.end());
  const LearnedTokenizer tokenizer = learn_tokenizer(
      corpus, {.vocab_size = 500, .type = GENERATE(SubwordModel::bpe, SubwordModel::unigram)});
  for (const std::string& text : texts) {
    const Tokens tokens = tokenizer.encode(text);
    CHECK(tokenizer.decode(tokens) == text);
    CHECK(std::ranges::min(tokens) > tokenizer.special_tokens().eos);
  }
}

TEST_CASE("random code points survive, but for normalisation") {
  Random random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text;
    for (int i = 0; i < 6; ++i) append_utf8(text, random.below(i % 2 == 0 ? 0x400 : 0xD800));
    REQUIRE(sample_tokenizer().decode(sample_tokenizer().encode(text)) == normalize(text));
  }
}

TEST_CASE("either kind of tokenizer says where each token lies in the text") {
  TokenizerFiles files = sample_tokenizers().files();
  if (GENERATE(false, true))
    files.target_vocabulary = {R"(["<unk>", "<pad>", "</s>", ">>de<<", "▁der"])", ""};
  const Tokenizers tokenizers(files);
  const std::string text = ">>de<< der Hund schläft a▁b 好😀";
  const auto [tokens, bytes] = tokenizers.target().encode_with_offsets(text);
  CHECK(tokens == tokenizers.target().encode(text));
  REQUIRE(bytes.size() == tokens.size());
  std::string joined;
  for (const ByteRange range : bytes) joined += range.of(text);
  CHECK(normalize(joined).ends_with("der Hund schläft a▁b 好😀"));
  const auto article = std::ranges::find(tokens, tokenizers.target().token("▁der"));
  CHECK(normalize(bytes.at(article - tokens.begin()).of(text)) == "der");
}

TEST_CASE("pasted no-break spaces are spaces") {
  CHECK(sample_tokenizer().encode("der\u00A0Hund\u202F") == sample_tokenizer().encode("der Hund"));
}

TEST_CASE("decomposed accents are encoded as composed ones") {
  CHECK(sample_tokenizer().encode("schla\u0308ft") == sample_tokenizer().encode("schläft"));
}

TEST_CASE("a vocabulary too large shrinks, and one too small is told the least that works") {
  std::vector<std::string> lines = sample_lines("valid.en");
  lines.resize(20);
  const auto type = GENERATE(SubwordModel::bpe, SubwordModel::unigram);
  CHECK(learn_tokenizer(lines, {.vocab_size = 32'000, .type = type}).size() < 2000);

  for (char32_t code = 0x4E00; code < 0x4E00 + 600; ++code) append_utf8(lines[code % 20], code);
  const auto learn = [&](int size) {
    return learn_tokenizer(lines, {.vocab_size = size, .type = type});
  };
  const std::string message = refusal([&] { learn(100); });
  std::smatch match;
  REQUIRE(std::regex_search(message, match, std::regex(R"(at least (\d+))")));
  const int least = std::stoi(match[1]);
  CHECK(learn(least).size() == least);
  CHECK_THAT(refusal([&] { learn(least - 1); }), has(match[0]));
}

TEST_CASE("a sample of words keeps the frequent ones, and the total count") {
  std::vector<std::string> text;
  for (int i = 10'000; i < 20'000; ++i) text.push_back("the " + std::to_string(i));
  const std::vector<std::string_view> lines(text.begin(), text.end());
  CHECK(sample_words(lines, 60'000).empty());
  const std::vector<std::string> words = sample_words(lines, 11'000);
  CHECK(words.front() == "the\t10000");
  CHECK(words.back().ends_with("\t5"));
  CHECK(std::abs(std::ssize(words) - 2000) < 150);
}

TEST_CASE("subword sampling keeps the text and follows its seed") {
  const LearnedTokenizer tokenizer = learn_tokenizer(
      sample_lines("valid.de"),
      {.vocab_size = 400, .type = GENERATE(SubwordModel::bpe, SubwordModel::unigram)});
  const std::string text = sample_lines("valid.de").front() + " a▁b 好";
  const Tokens usual = tokenizer.encode(text);
  const auto segmentations = [&](uint32_t seed) {
    const auto on_new_thread = [&] {
      tokenizer.seed_sampling(seed);

      std::vector<Tokens> all(20);
      for (Tokens& tokens : all) tokens = tokenizer.resample(usual, 0.2);
      return all;
    };
    return std::async(std::launch::async, on_new_thread).get();
  };
  for (const Tokens& tokens : segmentations(1)) CHECK(tokenizer.decode(tokens) == text);
  CHECK(segmentations(4) != segmentations(1));
  CHECK(segmentations(1) == segmentations(1));
}

}  // namespace tolk::test
