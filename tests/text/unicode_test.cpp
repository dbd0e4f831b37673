#include "text/unicode.h"

#include <catch2/catch_test_macros.hpp>

#include "base/random.h"

namespace tolk::test {

TEST_CASE("normalising keeps, for every word and space, where it was") {
  // Accents that compose and that are reordered, Hangul's letters, odd spaces and a bad byte.
  const std::vector<std::string> parts{"a",      "e",      "好",     "\u0301", "\u0323",
                                       "\u0344", "\u1112", "\u1161", "\u11AB", "\u212B",
                                       " ",      "\t",     "\u00A0", "\uFEFF", "\xFF"};
  Random random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text;
    for (uint64_t n = random.below(12); n > 0; --n) text += parts[random.below(parts.size())];
    CAPTURE(text);
    const NormalizedText line = normalize_with_offsets(text);
    REQUIRE(line.text == normalize(text));
    REQUIRE(line.origins.size() == line.text.size());
    for (ByteRange word; word.begin < line.text.size(); word.begin = word.end + 1) {
      word.end = std::min(line.text.find(' ', word.begin), line.text.size());
      REQUIRE(normalize(line.origin(word).of(text)) == word.of(line.text));
    }
  }
  CHECK(normalize_with_offsets(" a\u0308 \t b").origin({2, 3}) == ByteRange{4, 7});
}

TEST_CASE("invisible characters are dropped, but for those that are spelling") {
  const std::string text = "chil\u00ADdren\u200E \u200B \u2066a\u2069\u200Fb";
  CHECK(normalize(text) == "children ab");
  CHECK(normalize_with_offsets(text).text == "children ab");
  CHECK(normalize(text, Invisibles::keep) == text);
  CHECK(normalize("a\u200Cb\u200Dc") == "a\u200Cb\u200Dc");
}

TEST_CASE("a letter's marks are ordered in parts, which bounds the work for each") {
  std::string text = "x";
  for (int i = 0; i < 75'000; ++i) text += "\u0301\u0323";
  const std::string normal = normalize(text);
  CHECK(normal.size() == text.size());
  CHECK(normal.find("\u0301") == 1 + (128 * 2));
}

}  // namespace tolk::test
