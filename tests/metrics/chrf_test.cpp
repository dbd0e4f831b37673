#include "metrics/chrf.h"

#include "scoring.h"

namespace tolk::metrics {
namespace {

using namespace test;

double f2(double precision, double recall) {
  return 100 * 5 * precision * recall / (4 * precision + recall);
}

TEST_CASE("chrF averages precision and recall over the orders that both sides have") {
  CHECK_THAT(score_one(chrf(), "ab", {"abc"}), near(f2(1, (2. / 3 + 1. / 2) / 2)));
  CHECK_THAT(score_one(chrf({.epsilon_smoothing = true}), "ab", {"ab"}), near(100 * 2. / 6));
  CHECK(score_one(chrf(), "", {"abc"}) == 0);
}

TEST_CASE("chrF ignores spaces unless asked, and those at the end always") {
  CHECK_THAT(score_one(chrf(), "a b", {"ab"}), near(100));
  const Metric with_spaces = chrf({.character_order = 1, .whitespace = true});
  CHECK_THAT(score_one(with_spaces, "a b  ", {"ab"}), near(f2(2. / 3, 1)));
}

TEST_CASE("chrF++ adds words, with one mark split off each") {
  const Metric words = chrf({.character_order = 0, .word_order = 2});
  CHECK(words.name == "chrF2++");
  CHECK(count_one(words, "(a) b.", {"(a ) b"}) == Counts{4, 4, 2, 3, 3, 1});
}

TEST_CASE("chrF takes the best reference") {
  CHECK_THAT(score_one(chrf(), "abc", {"xyz", "abc", "abd"}), near(100));
}

TEST_CASE("Composed and decomposed accents differ, since segments are never normalised") {
  CHECK(score_one(chrf(), "\u00E9", {"e\u0301"}) == 0);
}

}  // namespace
}  // namespace tolk::metrics
