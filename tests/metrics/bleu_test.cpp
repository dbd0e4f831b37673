#include "metrics/bleu.h"

#include <cmath>

#include "scoring.h"

namespace tolk::metrics {
namespace {

using namespace test;

double geometric_mean(double a, double b, double c, double d) {
  return 100 * std::pow(a * b * c * d, 0.25);
}

TEST_CASE("BLEU is the geometric mean of four precisions, lowered for brevity") {
  CHECK_THAT(score_one(bleu(), "a b c d x", {"a b c d e"}),
             near(geometric_mean(4. / 5, 3. / 4, 2. / 3, 1. / 2)));
  CHECK_THAT(score_one(bleu(), "a b c d", {"a b c d e f"}), near(100 * std::exp(1 - 6. / 4)));
}

TEST_CASE("BLEU clips by the best single reference and takes the closest, then shorter, length") {
  const Metric metric = bleu();
  CHECK(metric.details(count_one(metric, "a a a a", {"a a x y z", "a x y"})) ==
        "50.0/33.3/25.0/25.0 (BP = 1.000 ratio = 1.333 hyp_len = 4 ref_len = 3)");
}

TEST_CASE("Smoothing fills in the orders without matches") {
  const auto smoothed = [](Smoothing method) {
    return score_one(bleu({.smoothing = method}), "a b x d", {"a b c d"});
  };
  CHECK(smoothed(Smoothing::none) == 0);
  CHECK_THAT(smoothed(Smoothing::exponential), near(geometric_mean(3. / 4, 1. / 3, 0.5 / 2, 0.25)));
  CHECK_THAT(smoothed(Smoothing::floor), near(geometric_mean(3. / 4, 1. / 3, 0.1 / 2, 0.1)));
  CHECK_THAT(smoothed(Smoothing::add_k), near(geometric_mean(3. / 4, 2. / 4, 1. / 3, 1. / 2)));
}

TEST_CASE("A short sentence scores only with the effective order") {
  CHECK(score_one(bleu(), "a b", {"a b"}) == 0);
  CHECK_THAT(score_one(bleu({.effective_order = true}), "a b", {"a b"}), near(100));
}

TEST_CASE("BLEU of empty text is zero") {
  CHECK(score_one(bleu(), "", {"a b c d"}) == 0);
  CHECK(score_one(bleu(), "a b c d", {""}) == 0);
  CHECK(length_ratio(count_one(bleu(), "a", {""})) == 0);
}

}  // namespace
}  // namespace tolk::metrics
