#include "metrics/tokenizers.h"

#include <catch2/catch_test_macros.hpp>

#include "text/unicode.h"

namespace tolk::metrics {
namespace {

std::string joined(const Text& text) {
  std::string line;
  for (const TextView word : split_words(text)) {
    if (!line.empty()) line += '|';
    for (const char32_t c : word) append_utf8(line, c);
  }
  return line;
}

TEST_CASE("13a sets punctuation apart, except inside numbers and words") {
  const auto tokens = [](const Text& text) {
    return joined(tokenize(text, BleuTokenizer::mteval_13a));
  };
  CHECK(tokens(U"It's well-made (1,000.50), no?") == "It's|well-made|(|1,000.50|)|,|no|?");
  CHECK(tokens(U"In 3-4 days, or 5.") == "In|3|-|4|days|,|or|5|.");
  CHECK(tokens(U"a&amp;b <skipped>&quot;") == "a|&|b|\"");
  CHECK(tokens(U"„so“\u00A0ja") == "„so“|ja");
}

TEST_CASE("The other tokenizers split by category, by script, everywhere or nowhere") {
  CHECK(joined(tokenize(U"„so“ 3,5€", BleuTokenizer::international)) == "„|so|“|3,5|€");
  CHECK(joined(tokenize(U"我用GPU，好", BleuTokenizer::chinese)) == "我|用|GPU|，|好");
  CHECK(joined(tokenize(U"ねこ ab", BleuTokenizer::character)) == "ね|こ|a|b");
  CHECK(joined(tokenize(U"a, b.", BleuTokenizer::none)) == "a,|b.");
}

TEST_CASE("The tercom tokenizer only lowers the case unless asked for more") {
  CHECK(joined(tokenize_tercom(U"Al's (好的)!", {})) == "al's|(好的)!");
  CHECK(joined(tokenize_tercom(U"Al's (好的)!", {.normalized = true})) == "al|'s|(|好的|)|!");
  CHECK(joined(tokenize_tercom(U"好的。", {.normalized = true, .asian_support = true})) ==
        "好|的|。");
  CHECK(joined(tokenize_tercom(U"Al, go!", {.case_sensitive = true, .no_punctuation = true})) ==
        "Al|go");
}

TEST_CASE("Lower case knows the final sigma and the dotted I") {
  CHECK(joined(lowercase(U"ΣΟΦΟΣ. Σ İ ÄẞA")) == "σοφος.|σ|i\u0307|äßa");
}

}  // namespace
}  // namespace tolk::metrics
