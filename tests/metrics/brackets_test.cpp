#include "metrics/brackets.h"

#include <catch2/generators/catch_generators.hpp>

#include "support/refusal.h"

namespace tolk::test {
namespace {

std::string judge(const std::string& hypothesis, const std::string& reference) {
  const metrics::Metric metric = metrics::brackets();
  const metrics::Lines references{reference};
  const auto counts =
      metrics::total(metrics::count_segments(metric, {hypothesis}, {&references, 1}));
  return fmt::format("{:.1f} {}", metric.score(counts), metric.details(counts));
}

constexpr const char* kTree = "(S (NP XX XX )NP (VP XX (PRT XX )PRT (NP XX )NP )VP . )S";

}  // namespace

TEST_CASE("bracket F1 counts labelled spans over words, and leaves punctuation out") {
  CHECK(judge("(S (NP XX XX ) (VP XX (ADVP XX ) (NP XX . ) ) )", kTree) ==
        "100.0 P = 100.0 R = 100.0 malformed = 0 of 1");
  // S and VP are right, and one NP is right once but given twice.
  CHECK(judge("(S (NP (NP XX XX ) ) (VP XX XX XX ) . )", kTree) ==
        "66.7 P = 75.0 R = 60.0 malformed = 0 of 1");
}

TEST_CASE("what is no tree over the sentence is counted, and finds nothing") {
  const std::string output = GENERATE("", "(S XX XX XX XX XX .", "(S XX XX XX XX XX . )NP",
                                      "(S XX XX XX XX . )S", "(S XX XX XX XX XX . ) )",
                                      "(S XX XX ) (S XX XX XX . )", "(S (NP ) XX XX XX XX XX . )");
  CHECK(judge(output, kTree) == "0.0 P = 0.0 R = 0.0 malformed = 1 of 1");
  CHECK_THAT(refusal([] { judge(kTree, "Plain text."); }), has("no tree"));
}

}  // namespace tolk::test
