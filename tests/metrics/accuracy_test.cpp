#include "metrics/accuracy.h"

#include <catch2/catch_test_macros.hpp>

#include "metrics/warnings.h"

namespace tolk::test {

TEST_CASE("changed numbers, loops and copies get warnings, and sound translations none") {
  using enum Warning;
  using Warnings = std::vector<Warning>;
  CHECK(find_warnings("It cost 1,250.50 on 5 May.", "Am 05. Mai kostete es 1 250,50.").empty());
  CHECK(find_warnings("Room 12", "الغرفة ١٢").empty());
  CHECK(find_warnings("No, no, no!", "Nein, nein, nein!").empty());
  CHECK(find_warnings("New York", "New York").empty());
  CHECK(find_warnings("He has 21 dogs.", "Er hat 12 Hunde.") == Warnings{numbers});
  CHECK(find_warnings("A man in a hat.", "Ein Mann mit einem Hut mit einem Hut.") ==
        Warnings{repeats});
  CHECK(find_warnings("A dog.", "狗狗狗狗") == Warnings{repeats});
  CHECK(find_warnings("Open the file now.", "Open the File now") == Warnings{untranslated});
}

TEST_CASE("accuracies count what a translation has kept") {
  const Glossary glossary({{"dog", "Köter"}});
  const metrics::Lines sources{"<b>a dog</b> <i>%s</i> %s 12", "<b><i>dog</i></b> 7",
                               "<g>red</g> car"};
  const metrics::Lines hypotheses{"<i>%s</i> <b>ein Köter</b> 21", "<b><i>Hund</b></i> 7",
                                  "<g>rotes</g> Auto"};
  const metrics::Accuracies found =
      metrics::measure_accuracies(sources, hypotheses, hypotheses, &glossary);
  CHECK((found.tags.right == 2 && found.tags.all == 3));
  CHECK(found.placeholders.percent() == 50);
  CHECK(found.numbers.percent() == 50);
  CHECK(found.terms.percent() == 50);
  CHECK(found.tag_chrf == 100);
  CHECK(metrics::measure_accuracies({sources[2]}, {"rotes <g>Bus</g>"}, {hypotheses[2]})
            .tag_chrf.value() < 15);
  CHECK_FALSE(metrics::measure_accuracies({"a"}, {"b"}, {"b"}).tags.percent());
}

}  // namespace tolk::test
