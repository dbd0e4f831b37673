#include "metrics/significance.h"

#include "metrics/ter.h"
#include "scoring.h"

namespace tolk::metrics {
namespace {

using namespace test;

// TER's counts for one-word segments, of which the first `wrong` are wrong.
std::vector<Counts> segments(size_t size, size_t wrong) {
  std::vector<Counts> counts(size, {0, 1});
  std::fill_n(counts.begin(), wrong, Counts{1, 1});
  return counts;
}

TEST_CASE("The bootstrap interval of a proportion is the binomial one") {
  const Interval interval = confidence_interval(bootstrap(ter(), segments(400, 200), 2000, 1));
  CHECK_THAT(interval.mean, near(50, 0.3));
  CHECK_THAT(interval.half_width, near(1.96 * 50 / 20, 0.4));
}

TEST_CASE("Randomisation of right and wrong answers is the sign test") {
  // Of the 16 ways to swap four differing segments, two keep the whole difference.
  CHECK_THAT(randomization_p_value(ter(), segments(20, 4), segments(20, 0), 10000, 1),
             near(2. / 16, 0.015));
}

TEST_CASE("A system does not differ from itself, but does from a far better one") {
  const auto poor = segments(100, 60);
  const auto good = segments(100, 10);
  const Bootstrap baseline = bootstrap(ter(), poor, 99, 1);
  CHECK(bootstrap_p_value(baseline, bootstrap(ter(), poor, 99, 1)) == 1);
  CHECK(randomization_p_value(ter(), poor, poor, 99, 1) == 1);
  CHECK_THAT(bootstrap_p_value(baseline, bootstrap(ter(), good, 99, 1)), near(0.01));
  CHECK_THAT(randomization_p_value(ter(), poor, good, 99, 1), near(0.01));
}

}  // namespace
}  // namespace tolk::metrics
