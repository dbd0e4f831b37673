#include "text/trees.h"

#include "support/refusal.h"

namespace tolk::test {

TEST_CASE("a tree's leaves become its sentence's words, and its brackets all get labels") {
  CHECK(with_words_as_leaves("(S (NP (NP XX ) )  (VP XX (PRN XX XX XX )PRN ) . )S",
                             "We ran ( twice ) .", "a:1") ==
        "(S (NP (NP We )NP )NP (VP ran (PRN -LRB- twice -RRB- )PRN )VP . )S");
}

TEST_CASE("a line that is no tree of its sentence is refused") {
  for (const char* line : {"", "XX", "(S XX", "(S XX )NP", "(S (NP )NP XX )S", "(S XX )S )S",
                           "(S XX )S (S XX )S", "( XX )", "(S (NN dog))"}) {
    CAPTURE(line);
    CHECK_THAT(refusal([&] { with_words_as_leaves(line, "dog", "a:7"); }),
               has("a:7: this is no tree"));
  }
  CHECK_THAT(refusal([] { with_words_as_leaves("(S XX )S", "two words", "a:7"); }),
             has("leaves (1)") && has("words (2)"));
}

}  // namespace tolk::test
