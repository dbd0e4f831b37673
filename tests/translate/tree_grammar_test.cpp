#include "translate/tree_grammar.h"

#include <catch2/generators/catch_generators.hpp>
#include <set>

#include "search/searching.h"
#include "text/trees.h"

namespace tolk::test {
namespace {

// Token 7 starts a word and 8 goes on with one.
const BracketTokens& two_brackets() {
  static const BracketTokens brackets{{3, 4}, {5, 6}};
  return brackets;
}

bool is_tree_of(const Tokens& tokens, const std::vector<std::string>& words) {
  std::string text;
  for (const Token token : tokens)
    text += std::array{" ?", " ?", " ?", " (A ", " )A ", " (B ", " )B ", " w", "x"}.at(token);
  const std::optional<Tree> tree = parse_tree(text);
  return tree && tree->leaves == words;
}

}  // namespace

TEST_CASE("the grammar of trees has exactly those that the scorer's parser takes") {
  constexpr size_t kMaxLength = 7;
  std::set<Tokens> expected;
  const std::function<void(Tokens)> try_all = [&](Tokens tokens) {
    if (is_tree_of(tokens, {"wx", "w"})) expected.insert(tokens);
    if (tokens.size() == kMaxLength) return;
    tokens.push_back(0);
    for (tokens.back() = 3; tokens.back() <= 8; ++tokens.back()) try_all(tokens);
  };
  for (const Token root : {3, 5}) try_all({root});

  const auto grammar = make_tree_grammar(two_brackets(), {{7, 8}, {7}}, kEos);
  std::set<Tokens> derived;
  const std::function<void(const Tokens&)> derive = [&](const Tokens& start) {
    const Tokens next = grammar->continuations(start, kMaxLength);
    REQUIRE_FALSE(next.empty());
    for (const Token token : next) {
      Tokens longer = start;
      longer.push_back(token);
      if (token == kEos) {
        derived.insert(start);
      } else {
        derive(longer);
      }
    }
  };
  derive({});
  CHECK(derived.size() == 14);
  CHECK(derived == expected);
}

TEST_CASE("whatever the model, the room and the search, every result is a tree of the words") {
  const Ensemble model = random_model(9, GENERATE(1, 2, 3));
  std::set<Tokens> samples;
  for (int trial = 0; trial < 60; ++trial) {
    const Query query{.source = {7, 7, 8},
                      .grammar = make_tree_grammar(two_brackets(), {{7}, {7, 8, 8}, {7}}, kEos),
                      .count = 1 + (trial % 2),
                      .stream = static_cast<uint64_t>(trial)};
    const DecodingOptions options{.beam = trial % 7 == 0 ? 21 : 1 + (trial % 3),
                                  .max_extra_tokens = trial % 11,
                                  .min_output_tokens = trial % 13,
                                  .max_output_tokens = trial % 9 == 0 ? 2 : 0,
                                  .no_repeat_ngram = trial % 5 == 0 ? 1 : 0,
                                  .temperature = trial % 4 == 0 ? 1.0 : 0.0};
    const auto found = search_one(model, query, options);
    REQUIRE(std::ssize(found) == query.count);
    for (const auto& [tokens, score] : found) {
      CAPTURE(trial, tokens);
      CHECK(is_tree_of(tokens, {"w", "wxx", "w"}));
      if (options.temperature > 0) samples.insert(tokens);
    }
  }
  CHECK(samples.size() > 2);
}

}  // namespace tolk::test
