#include "text/sentences.h"

#include <fmt/ranges.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

namespace tolk::test {

TEST_CASE("a line is split at the ends of sentences, and nowhere else") {
  const auto [language, marked] = GENERATE(table<std::string, std::string>({
      {"en", "A dog runs. |A cat sits. |We eat."},
      {"en",
       "Mr. Smith met Dr. J. Brown at 3.30 p.m. in St. Louis. |Why? |“No idea!” |He is 42. |Fine"},
      {"", "See example.com, e.g. the first page. |Then stop."},
      {"de", "Am 3. Oktober kam z.B. Prof. Meier. |Es war 1990. |Dann ging er."},
      {"de-CH", "Der 2. Mann kam. |Er blieb."},
      {"zh", "狗在跑。|猫坐着！|我们吃饭。"},
      {"hi", "कुत्ता दौड़ता है। |बिल्ली बैठी है।"},
      {"en", "\"Where is the dog?\" she asks. |“Here.” |He waves."},
      {"ru", "Мы живём на ул. Садовой. |Там тихо."},
      {"rus", "Это проф. Иванов. |Он дома."},
      {"en", "See https://example.com/a?B=1&c?d now. |Really?|Yes."},
      {"el", "Πού είσαι; |Είμαι εδώ."},
      {"en", "One; Two."},
      {"en", "Click OK. |Ask Joe. |Use a PC. |Go on Mar. 3 now."},
      {"de", "Das ist Max. |Er kommt."},
      {"es", "Vamos al mar. |Hace sol."},
      {"en", "?! Really? !!! |Yes. :-)"},
  }));
  std::string line = marked;
  std::erase(line, '|');
  std::string expected = marked;
  for (size_t at = 0; (at = expected.find(" |")) != std::string::npos;) expected.erase(at, 1);
  CHECK(fmt::format("{}", fmt::join(split_sentences(line, language), "|")) == expected);
}

}  // namespace tolk::test
