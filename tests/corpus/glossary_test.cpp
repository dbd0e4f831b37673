#include <catch2/generators/catch_generators.hpp>

#include "corpus/readers/terms.h"
#include "support/files.h"
#include "support/refusal.h"

namespace tolk::test {

TEST_CASE("a glossary finds whole words in any case, and the longest of overlapping terms") {
  const Scratch scratch;
  const Glossary glossary = read_glossary(
      scratch.write("terms.tsv",
                    "\uFEFFen\tde\r\ndog\tHund\r\n\r\nhot  dog\tWürstchen\t\r\napple\tApfel\n"
                    "Apple\tApple\ncafe\u0301\tCafé\nC++\tC++\n狗\tKöter\n"),
      {});
  const auto found = [&](std::string_view line) {
    std::string list;
    for (const auto& [bytes, entry, is_inflected] : glossary.find(line))
      list += fmt::format("{}:{} ", bytes.begin, entry->target);
    return list;
  };
  CHECK(found("Dog, hot dog; dogs and a bulldog") == "0:Hund 5:Würstchen ");
  CHECK(found("CAFÉ: Apple's apple") == "0:Café 7:Apple 15:Apfel ");
  CHECK(found("我的狗和dog写C++") == "6:Köter 12:Hund 18:C++ ");
  CHECK(found("en route").empty());
}

TEST_CASE("a glossary finds plurals, whose translations may have an ending") {
  Glossary glossary({{"city", "Stadt"},
                     {"box", "Kiste"},
                     {"car", "Auto"},
                     {"IT", "EDV"},
                     {"new", "neu"},
                     {"news", "Nachrichten"}});
  glossary.set_language("en-GB");
  std::string list;
  for (const auto& [bytes, entry, is_inflected] :
       glossary.find("Cities, boxes, a card, cares, it, a car and news"))
    list += entry->target + (is_inflected ? "+ " : " ");
  CHECK(list == "Stadt+ Kiste+ Auto Nachrichten ");
  CHECK(find_term("zwei Städte", "Stadt", true).size() == 1);
  CHECK(find_term("zwei Städte", "Stadt", false).empty());
  CHECK(find_term("die Stadtmauern der Altstadt", "Stadt", true).empty());
}

TEST_CASE("a glossary's heading orders its columns, and a spreadsheet's quotes are not text") {
  const Scratch scratch;
  const Glossary glossary = read_glossary(
      scratch.write("terms.tsv", "\"German\"\t\"English\"\n\"5\"\" Nagel\"\t\"a\" or \"b\"\n"),
      {{"en", "de"}});
  REQUIRE(glossary.entries().size() == 1);
  CHECK(glossary.entries()[0].source == "\"a\" or \"b\"");
  CHECK(glossary.entries()[0].target == "5\" Nagel");
}

TEST_CASE("a glossary that could be misread is refused, with the line") {
  const Scratch scratch;
  const auto why = [&](std::string_view text) {
    return refusal([&] { return read_glossary(scratch.write("terms.tsv", text), {}); });
  };
  for (const char* row : {"dog,Hund", "dog\t", "\tHund"}) {
    CHECK_THAT(why(std::string("cat\tKatze\n") + row), has("terms.tsv:2") && has("a tab"));
  }
  CHECK_THAT(why("dog\tHund\ndog\tHund\ndog\tKöter\n"), has("terms.tsv:3") && has("line 1"));
  CHECK_THAT(why("1\tdog\tHund\n"), has("terms.tsv:1") && has("'source' and 'target'"));
  CHECK_THAT(why("French\tYoruba\tIgbo\na\tb\tc\n"), has("'source' and 'target'"));
  CHECK_THAT(why("Term\tPart of speech\tKöter\na\tb\tc\n"), has("'source' and 'target'"));

  const std::string late_heading = "dog\tHund\nterm\tÜbersetzung\n";
  CHECK_THAT(why(late_heading), has("terms.tsv:2") && has("begin the file with a heading"));
  CHECK(read_glossary(scratch.write("a.tsv", "source\ttarget\n" + late_heading), {})
            .entries()
            .size() == 2);
  const Path french = scratch.write("a.tsv", "en\tfr\ndog\tchien\n");
  CHECK_THAT(refusal([&] { return read_glossary(french, {{"en", "de"}}); }), has("(en, fr)"));
  CHECK(read_glossary(french, {{"en", "mul"}}).entries().size() == 1);
}

TEST_CASE("a glossary is read with headings, titles and notes, and from CSV or TBX") {
  const auto [name, bytes] = GENERATE(table<std::string, std::string>({
      {"a.tsv", "Term\tTranslation\ndog\tHund\nhot dog\tWurst\n"},
      {"a.txt", "Our terms\t\t\n\nBegriff\tÜbersetzung\tNotiz\ndog\tHund\tm.\nhot dog\tWurst\n"},
      {"a.tsv", "Our terms\ndog\tHund\t\"a \"\"pet\"\",\nor not\"\nhot dog\tWurst\tfood\n"},
      {"a.tsv", "id\tDeutsch\tFrench\tEnglish\n1\tHund\tchien\tdog\n2\tWurst\t\thot dog\n"},
      {"a.tsv", "id\tsource\ttarget\n1\tdog\tHund\n2\thot dog\tWurst\n"},
      {"a.tsv", "German term\tEnglish term\nHund\tdog\nWurst\thot dog\n"},
      {"a.tsv", "Term\tPart of speech\tDE term\ndog\tnoun\tHund\nhot dog\tnoun\tWurst\n"},
      {"a.csv", "\uFEFFTerm;German\r\ndog;Hund\r\n\"hot dog\";Wurst\r\n"},
      {"a.tbx", R"(<martif><text><body><termEntry><langSet xml:lang="de-DE">
         <tig><term>Köter</term><termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig>
         <tig><term>Hund</term></tig></langSet><langSet xml:lang="en"><tig><term>dog</term></tig></langSet>
         </termEntry><conceptEntry><langSec xml:lang="en"><termSec><term>hot <hi>dog</hi></term></termSec></langSec>
         <langSec xml:lang="de"><termSec><term>Wurst</term></termSec></langSec></conceptEntry>
         <termEntry><langSet xml:lang="en"><tig><term>cat</term></tig></langSet></termEntry></body></text></martif>)"},
  }));
  CAPTURE(bytes);
  const Scratch scratch;
  const Glossary glossary = read_glossary(scratch.write(name, bytes), {{"en", "de"}});
  std::string terms;
  for (const auto& [source, target, line] : glossary.entries())
    terms += fmt::format("{}={} ", source, target);
  CHECK(terms == "dog=Hund hot dog=Wurst ");
}

}  // namespace tolk::test
