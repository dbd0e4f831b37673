#include "metrics/ter.h"

#include "scoring.h"

namespace tolk::metrics {
namespace {

using namespace test;

TEST_CASE("TER counts insertions, deletions and substitutions per reference word") {
  CHECK(score_one(ter(), "A b c d", {"a b c d"}) == 0);
  CHECK_THAT(score_one(ter(), "a x c", {"a b c d"}), near(50));
  CHECK_THAT(score_one(ter(), "a x y z", {"a"}), near(300));
}

TEST_CASE("Moving a phrase is one edit") {
  CHECK(count_one(ter(), "d e f a b c", {"a b c d e f"}) == Counts{1, 6});
  CHECK(count_one(ter(), "e f a x c d", {"a b c d e f"}) == Counts{2, 6});
}

TEST_CASE("TER takes the fewest edits and the mean length of the references") {
  CHECK(count_one(ter(), "a b", {"x y z w", "a b c"}) == Counts{1, 3.5});
}

TEST_CASE("TER of empty text is all or nothing") {
  CHECK(score_one(ter(), "", {"a b"}) == 100);
  CHECK(score_one(ter(), "a b", {""}) == 100);
  CHECK(score_one(ter(), "", {""}) == 0);
}

}  // namespace
}  // namespace tolk::metrics
