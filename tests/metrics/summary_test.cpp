#include "metrics/summary.h"

#include <cmath>

#include "metrics/diagnosis.h"
#include "scoring.h"
#include "support/refusal.h"

namespace tolk::metrics {
namespace {

using namespace test;

TEST_CASE("A summary pools the counts of all lines, empty ones included") {
  const Summary summary = summarize({"a b c d.  ", ""}, {"a b c d.", "e f g h."}, "de");
  CHECK_THAT(summary.bleu, near(100 * std::exp(1 - 10. / 5)));
  CHECK_THAT(summary.chrf, near(100 * 5 * 0.5 / (4 + 0.5)));
  CHECK(summary.length_ratio == 0.5);
  CHECK(summary.signature ==
        "nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp|version:tolk-" TOLK_VERSION);
  CHECK_THAT(summary.chrf_signature, has("nrefs:1|case:mixed|eff:yes|nc:6|nw:0|space:no|"));
}

TEST_CASE("Chinese and Japanese are known by their code or their script") {
  const auto signature = [](const std::string& text, std::string_view language) {
    return summarize({text}, {text}, language).signature;
  };
  CHECK_THAT(signature("OK", "zh-TW"), has("tok:zh"));
  CHECK_THAT(signature("OK", "JA"), has("tok:char"));
  CHECK_THAT(signature("我喜欢用Linux工作。", ""), has("tok:zh"));
  CHECK_THAT(signature("私は猫が好きです。", ""), has("tok:char"));
  CHECK_THAT(signature("Peking heißt dort 北京.", ""), has("tok:13a"));
  CHECK_THAT(summarize({"我喜欢猫"}, {"我喜欢猫。"}, "").bleu, near(100 * std::exp(1 - 5. / 4)));
}

TEST_CASE("Unequal or empty lists are refused") {
  CHECK_THAT(refusal([] { summarize({"a", "b", "c"}, {"a", "b"}, ""); }),
             has("3 translations against 2"));
  CHECK_THAT(refusal([] { summarize({}, {}, ""); }), has("no lines"));
}

TEST_CASE("Tokenised text and subwords are noticed, but not a stray mark") {
  CHECK(leftover_preprocessing({"A dog runs . ", "We eat ."}) == "tokenised");
  CHECK(leftover_preprocessing({"A d@@ og runs.", "We eat."}) == "split into subwords");
  CHECK(leftover_preprocessing({"▁A ▁dog ▁run s ."}) == "split into subwords");
  Lines plain(9, "A dog runs.");
  plain.emplace_back("Wait . . .");
  CHECK_FALSE(leftover_preprocessing(plain));
}

}  // namespace
}  // namespace tolk::metrics
