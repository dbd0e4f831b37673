#include "text/glossary.h"

#include "support/files.h"
#include "support/refusal.h"

namespace tolk::test {

TEST_CASE("a glossary finds whole words in any case, and the longest of overlapping terms") {
  const Scratch scratch;
  const Glossary glossary(
      scratch.write("terms.tsv",
                    "\uFEFFen\tde\r\ndog\tHund\r\n\r\nhot  dog\tWürstchen\t\r\napple\tApfel\n"
                    "Apple\tApple\ncafe\u0301\tCafé\nC++\tC++\n狗\tKöter\n"),
      "");
  const auto found = [&](std::string_view line) {
    std::string list;
    for (const auto& [bytes, entry] : glossary.find(line))
      list += fmt::format("{}:{} ", bytes.begin, entry->target);
    return list;
  };
  CHECK(found("Dog, hot dog; dogs and a bulldog") == "0:Hund 5:Würstchen ");
  CHECK(found("CAFÉ: Apple's apple") == "0:Café 7:Apple 15:Apfel ");
  CHECK(found("我的狗和dog写C++") == "6:Köter 12:Hund 18:C++ ");
  CHECK(found("en route").empty());
}

TEST_CASE("a glossary's heading orders its columns, and a spreadsheet's quotes are not text") {
  const Scratch scratch;
  const Glossary glossary(
      scratch.write("terms.tsv", "\"German\"\t\"English\"\n\"5\"\" Nagel\"\t\"a\" or \"b\"\n"), "",
      {"en", "de"});
  REQUIRE(glossary.entries().size() == 1);
  CHECK(glossary.entries()[0].source == "\"a\" or \"b\"");
  CHECK(glossary.entries()[0].target == "5\" Nagel");
}

TEST_CASE("a glossary that could be misread is refused, with the line") {
  const Scratch scratch;
  const auto why = [&](std::string_view text) {
    return refusal([&] { return Glossary(scratch.write("terms.tsv", text), ""); });
  };
  for (const char* row : {"dog,Hund", "dog\t", "\tHund", "dog\tHund\tnoun"}) {
    CHECK_THAT(why(std::string("cat\tKatze\n") + row), has("terms.tsv:2") && has("a tab"));
  }
  CHECK_THAT(why("dog\tHund\ndog\tHund\ndog\tKöter\n"), has("terms.tsv:3") && has("line 1"));
}

}  // namespace tolk::test
