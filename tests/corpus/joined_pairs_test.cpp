#include "corpus/joined_pairs.h"

#include "support/sample.h"
#include "text/language_tags.h"

namespace tolk::test {
namespace {

struct Joining {
  Tokenizers tokenizers =
      add_language_tags(sample_tokenizers(), std::vector<std::string>{">>de<<", ">>fr<<"});
  std::vector<Tokens> sides;  // sources and targets in turn
  std::deque<AugmentedPair> storage;

  void add(const std::string& source, const std::string& target) {
    sides.push_back(tokenizers.source().encode(source));
    sides.push_back(tokenizers.target().encode(target));
  }
  std::vector<Example> join(double chance, size_t max_tokens) {
    std::vector<Example> pairs;
    for (size_t i = 0; i < sides.size(); i += 2) pairs.push_back({sides[i], sides[i + 1]});
    return join_pairs(pairs, chance, max_tokens, tokenizers, Random(1), storage);
  }
};

}  // namespace

TEST_CASE_METHOD(Joining, "joined pairs have all the text, side by side, within the limit") {
  for (int i = 0; i < 1000; ++i) add(fmt::format("a{}", i), fmt::format("b{} c", i));
  const size_t unlimited = join(0.3, 1000).size();
  CHECK((650 < unlimited && unlimited < 750));
  int next = 0;
  for (const auto& [source, target] : join(0.8, 20)) {
    CHECK(std::max(source.size(), target.size()) <= 20);
    std::string expected_source = fmt::format("a{}", next);
    std::string expected_target = fmt::format("b{} c", next);
    const std::string text = tokenizers.source().decode(source);
    for (++next; expected_source.size() < text.size(); ++next) {
      expected_source += fmt::format(" a{}", next);
      expected_target += fmt::format(" b{} c", next);
    }
    CHECK(text == expected_source);
    CHECK(tokenizers.target().decode(target) == expected_target);
  }
  CHECK(next == 1000);
}

TEST_CASE_METHOD(Joining, "a full stop goes from a seam only if both sides have one") {
  add("a.", "b.");
  add("c.", "d");
  add("e.", "f.");
  const Example joined = join(1, 100).at(0);
  CHECK(tokenizers.source().decode(joined.source) == "a c. e.");
  CHECK(tokenizers.target().decode(joined.target) == "b d f.");
}

TEST_CASE_METHOD(Joining, "only pairs with the same tags are joined, and the tags come once") {
  for (const char* source : {">>de<< a", ">>de<< b", ">>fr<< c", ">>fr<< d", ">>fr<< e"})
    add(source, "x");
  for (const size_t back_translated : {6, 8}) {
    Tokens& source = sides[back_translated];
    source.insert(source.begin() + 1, tokenizers.source().special_tokens().bos);
  }
  const std::vector<Example> joined = join(1, 100);
  REQUIRE(joined.size() == 3);
  CHECK(std::ranges::equal(joined[0].source, tokenizers.source().encode(">>de<< a b")));
  CHECK(std::ranges::equal(joined[1].source, sides[4]));
  CHECK(joined[2].source.size() == sides[6].size() + sides[8].size() - 2);
}

}  // namespace tolk::test
