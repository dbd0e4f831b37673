#include <catch2/generators/catch_generators.hpp>
#include <set>

#include "base/random.h"
#include "search/searching.h"

namespace tolk::test {

// Few tokens, so that terms often overlap, repeat and hold each other.
TEST_CASE("every translation starts with its prefix and has all its terms, however little room") {
  const Ensemble model = random_model(7, 1);
  Random random(1);
  const auto some_tokens = [&](uint64_t least, uint64_t most) {
    Tokens tokens(least + random.below(most - least + 1));
    for (Token& token : tokens) token = static_cast<Token>(3 + random.below(4));
    return tokens;
  };
  for (int trial = 0; trial < 1000; ++trial) {
    Query query{.source = some_tokens(1, 4), .prefix = some_tokens(0, 2), .count = 1 + (trial % 2)};
    query.continues_word = [](Token token) { return token == 6; };
    for (uint64_t n = random.below(4); n > 0; --n) {
      query.terms.push_back(some_tokens(1, 4));
      query.terms.back().front() = std::min(query.terms.back().front(), 5);
    }
    const DecodingOptions options{.beam = 1 + (trial % 3),
                                  .max_extra_tokens = trial % 5,
                                  .no_repeat_ngram = trial % 7 == 0 ? 2 : 0,
                                  .temperature = trial % 4 == 0 ? 1.0 : 0.0};
    CAPTURE(trial, query.prefix, query.terms);
    const auto found = search_one(model, query, options);
    REQUIRE_FALSE(found.empty());
    for (const auto& [tokens, score] : found) {
      CAPTURE(tokens);
      CHECK(std::ranges::mismatch(query.prefix, tokens).in1 == query.prefix.end());
      for (const Tokens& term : query.terms) {
        bool has_it = false;
        for (auto at = tokens.begin(); std::ssize(term) <= tokens.end() - at; ++at) {
          const auto end = at + std::ssize(term);
          has_it |= std::equal(at, end, term.begin()) && (end == tokens.end() || *end != 6);
        }
        CHECK(has_it);
      }
    }
  }
}

TEST_CASE("a term goes where it fits, and does not count as the start of a longer word") {
  // It wants to write A A A A, and minds a B least in the third place.
  RuleScorer scorer([](const Tokens& past) {
    if (past.size() >= 4) return std::array{1.0F, 0.0F, 0.0F};
    return past.size() == 2 ? std::array{0.0F, 0.9F, 0.1F} : std::array{0.0F, 0.999F, 0.001F};
  });
  Query query{.source = {kA}, .terms = {{kB}}};
  const auto best = [&] {
    return search_with(scorer, {query}, {.beam = 4}).front().hypotheses.front().tokens;
  };
  CHECK(best() == Tokens{kA, kA, kB, kA});
  query.continues_word = [](Token token) { return token == kA; };
  CHECK(best() == Tokens{kA, kA, kA, kB});
}

TEST_CASE("padding does not make an unlikely term or prefix look cheaper") {
  RuleScorer scorer([](const Tokens& past) {
    return past.size() == 1
               ? std::array{0.6F, 0.4F, 0.0F}
               : std::array{past.size() == 40 ? 1.0F : 0.0F, past.size() == 40 ? 0.0F : 0.9F, 0.0F};
  });
  const Query query =
      GENERATE(Query{.source = {kA}, .terms = {{kB}}}, Query{.source = {kA}, .prefix = {kB}});
  CHECK(search_with(scorer, {query}, {.length_penalty = 1}).front().hypotheses.front().tokens ==
        Tokens{kB});
}

TEST_CASE("with the ban, no n-gram comes twice") {
  const int size = GENERATE(1, 2, 3);
  const double temperature = GENERATE(0.0, 0.3);
  const auto count_repeats = [&](int ban) {
    const Tokens tokens = search_one(random_model(40, 2), {{3, 4}},
                                     {.min_output_tokens = 30,
                                      .max_output_tokens = 30,
                                      .no_repeat_ngram = ban,
                                      .temperature = temperature})
                              .front()
                              .tokens;
    REQUIRE(tokens.size() == 30);
    std::set<Tokens> seen;
    for (auto first = tokens.begin(); first + size <= tokens.end(); ++first)
      seen.emplace(first, first + size);
    return 31 - size - std::ssize(seen);
  };
  CHECK(count_repeats(0) > 0);
  CHECK(count_repeats(size) == 0);
}

TEST_CASE("under a grammar, the search weighs only the tokens that it allows") {
  struct OneLetter final : Grammar {
    size_t min_length() const override { return 1; }
    Tokens alphabet() const override { return {kA, kB}; }
    Tokens continuations(std::span<const Token> start, size_t /*max_length*/) const override {
      return start.empty() ? alphabet() : Tokens{kEos};
    }
  };
  RuleScorer scorer([](const Tokens& /*past*/) { return std::array{0.6F, 0.1F, 0.3F}; });
  Query query{.source = {kA}, .grammar = std::make_shared<OneLetter>()};
  CHECK(search_with(scorer, {query}, {}).front().hypotheses.front().tokens == Tokens{kB});

  query.count = 1000;
  const auto [temperature, of_a] = GENERATE(table<double, int>({{1, 250}, {0.5, 100}}));
  const auto samples =
      search_with(scorer, {query}, {.temperature = temperature}).front().hypotheses;
  CHECK(std::abs(std::ranges::count(samples, Tokens{kA}, &Hypothesis::tokens) - of_a) < 40);
}

}  // namespace tolk::test
