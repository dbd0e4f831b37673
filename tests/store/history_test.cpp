#include "store/history.h"

#include <catch2/catch_test_macros.hpp>

namespace tolk::test {

TEST_CASE("select_by names the score, and auto takes chrF where BLEU is too low to tell") {
  const ValidationScores lucky{.loss = 3, .bleu = 2, .chrf = 18};
  const ValidationScores better{.loss = 4, .bleu = 1, .chrf = 22};
  CHECK(lucky.beats(better, SelectBy::bleu));
  CHECK(lucky.beats(better, SelectBy::loss));
  CHECK(better.beats(lucky, SelectBy::chrf));
  CHECK(better.beats(lucky, SelectBy::automatic));
  CHECK(ValidationScores{.bleu = 30, .chrf = 50}.beats({.bleu = 29, .chrf = 51},
                                                       SelectBy::automatic));
}

}  // namespace tolk::test
