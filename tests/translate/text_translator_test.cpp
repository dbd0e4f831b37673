#include "translate/text_translator.h"

#include <fmt/format.h>

#include <catch2/generators/catch_generators.hpp>

#include "support/sample.h"
#include "support/tensors.h"
#include "text/unicode.h"

namespace tolk::test {
namespace {

// A translator whose model writes one piece over and over, up to the length of its source.
TextTranslator stuck_on(std::string_view piece, int max_source_tokens = 250) {
  ModelConfig config;
  config.model = odd_model();
  config.decoding = {.beam = 1, .max_extra_tokens = 0, .max_source_tokens = max_source_tokens};
  const Tokenizers& tokenizers = sample_tokenizers();
  auto model =
      std::make_shared<Transformer>(config.model, tokenizers.vocabularies(), noisy_weights(1));
  NamedTensors weights = model->weights();
  weights.at("decoder.2.after_feed_forward.gain").zero_();
  weights.at("decoder.2.after_feed_forward.bias").fill_(1);
  weights.at("output")[sample_tokenizer().token(piece)].fill_(1);
  return {{{model}}, tokenizers, config};
}

std::string translate(const TextTranslator& translator, const std::string& line) {
  return translator.translate(std::vector{line}).front();
}

}  // namespace

TEST_CASE("blank lines come out empty and punctuation is copied, in place") {
  const std::vector<std::string> lines{"", "der", " \t\u00A0", "?!  ...", "der", "«—»"};
  CHECK(stuck_on("<0x41>").translate(lines) ==
        std::vector<std::string>{"", "A", "", "?!  ...", "A", "«—»"});
}

TEST_CASE("whatever bytes a model writes, the result is one line of text") {
  const std::string piece =
      GENERATE("<0x0A>", "<0x0D>", "<0xC3>", "<0x80>", "<0x00>", "▁", "<unk>");
  CAPTURE(piece);
  const std::string text = translate(stuck_on(piece), "der Hund schläft");
  CHECK_FALSE(is_blank(text));
  CHECK(is_valid_utf8(text));
  CHECK(text.find_first_of(std::string("\n\r\0", 3)) == std::string::npos);
  CHECK(text.find("⁇") == std::string::npos);
}

TEST_CASE("sentences are translated apart, and joined as their script has it") {
  const TextTranslator echo = stuck_on("▁");
  const std::string line = "Der Hund läuft. Wer liest?";
  const std::vector<Sentence> parts = echo.split({line}, 1).sentences;
  REQUIRE(parts.size() == 2);
  CHECK(sample_tokenizer().decode(parts[1].query.source) == "Wer liest?");
  CHECK(translate(echo, line) == line);
  CHECK(translate(echo, "狗在跑。猫坐着！") == "狗在跑。猫坐着！");
}

TEST_CASE("sentences and tokens know their bytes in the text as it was written") {
  const std::string text = "\t Der  Hund schla\u0308ft.\u00A0\u00A0Wer \uFEFFliest 好好? ";
  const std::vector<Sentence> sentences = stuck_on("▁").split({text}, 1).sentences;
  REQUIRE(sentences.size() == 2);
  CHECK(sentences[0].bytes.of(text) == "Der  Hund schla\u0308ft.");
  CHECK(sentences[1].bytes.of(text) == "Wer \uFEFFliest 好好?");
  std::string letters;
  for (const ByteRange token : sentences[0].token_bytes) letters += token.of(text);
  CHECK(letters == "DerHundschla\u0308ft.");

  for (const Sentence& piece : stuck_on("▁", GENERATE(4, 5, 7)).split({text}, 1).sentences) {
    CHECK(piece.token_bytes.size() == piece.query.source.size());
    CHECK(normalize(piece.bytes.of(text)) == sample_tokenizer().decode(piece.query.source));
  }
}

TEST_CASE("a term appears in the sentence that has its source") {
  const std::string text = "Der   Hund la\u0308uft.   Wer liest?";
  const auto translated = [&](const std::string& word) {
    return translate(stuck_on("<0x2D>").with_glossary(Glossary({{word, "Z"}})), text);
  };
  const auto first = stuck_on("<0x2D>").split({text}, 1).sentences.front().query.source.size();
  CHECK(translated("läuft").find('Z') <= first);
  CHECK(translated("Wer").substr(first).find('Z') != std::string::npos);
  CHECK(translated("Wer").substr(0, first).find('Z') == std::string::npos);
}

TEST_CASE("the n best of a line are the best sums over its sentences") {
  const TextTranslator translator = stuck_on("<0x41>");
  const std::vector<Segment> lines{{"Der Hund läuft. Wer liest?"}};
  const auto part = [](char letter, const std::vector<double>& scores) {
    SearchResult found;
    for (const double score : scores)
      found.hypotheses.push_back({sample_tokenizer().encode(std::string(1, letter++)), score});
    return found;
  };
  const std::vector<SearchResult> found{part('a', {-1, -1.5, -4, -5}),
                                        part('p', {-1, -3, -3.2, -9})};
  std::string ranked;
  const auto results =
      translator.join(std::vector{translator.split(lines[0], 4)}, found, {.count = 4});
  for (const Translation& one : results[0].translations) {
    ranked += fmt::format("{} {:.1f}, ", one.text, one.score);
  }
  CHECK(ranked == "a p -2.0, b p -2.5, a q -4.0, a r -4.2, ");
}

TEST_CASE("a line longer than the model can read is translated in parts, with nothing left out") {
  // With one token out for each token in, the output's length shows how much was read.
  std::string line;
  for (int i = 0; i < 60; ++i) line += "der Zebrastreifen ";
  const std::string text = translate(stuck_on("<0x41>"), line);
  CHECK(std::ranges::count(text, 'A') == std::ssize(sample_tokenizer().encode(line)));
  CHECK(std::ranges::count(text, ' ') > 3);

  // A model that writes only spaces hands back each part, which shows where it is split.
  CHECK(translate(stuck_on("▁", 40), line) == line);
  CHECK(translate(stuck_on("▁", 8), "好好好好好") == "好好 好好 好");
}

TEST_CASE("white space before, between and after sentences is kept") {
  const TextTranslator echo = stuck_on("▁");
  for (const char* line :
       {"    Der Hund.", "Name: ", "Der Hund.\tWer liest?", "\tEins.  Zwei. \u00A0"})
    CHECK(translate(echo, line) == line);
  CHECK(translate(echo, "\uFEFFEins.\u2028Zwei.\r") == "Eins. Zwei.");
}

TEST_CASE("a number, a URL or an address on its own is copied") {
  const TextTranslator translator = stuck_on("<0x41>");
  for (const char* line : {"2031", " 3.5 %", "https://example.org/a?b=Ü", "www.example.org",
                           "<a.b@example.org>", "jörg@müller.de", "example.com/a", "@home"})
    CHECK(translate(translator, line) == line);
  for (const char* line : {"2031 Hunde", "www", "https://example.org是网站"})
    CHECK(translate(translator, line) != line);

  const std::string item = translate(translator, "Der Hund.");
  CHECK(translate(translator, "1. Der Hund. 2031.") == "1. " + item + " 2031.");
  const auto listed =
      translator.translate(std::vector<Segment>{{"1. Der Hund."}}, {.alignment = true});
  CHECK(listed[0].translations[0].alignment.at(0).second == 1);
}

TEST_CASE("a translation that the length cap ended says so") {
  const std::vector<Segment> lines{{"der Hund"}, {"2031"}};
  const auto results = stuck_on("<0x41>").translate(lines, {});
  CHECK(results[0].translations.front().has(Warning::capped));
  CHECK_FALSE(results[1].translations.front().has(Warning::capped));
}

}  // namespace tolk::test
