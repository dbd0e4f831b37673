#include "documents/translating.h"

namespace tolk::test {
namespace {

std::string version_1(const std::string& body,
                      const std::string& attributes = R"( target-language="de")") {
  return R"(<xliff version="1.2"><file source-language="en")" + attributes + "><body>" + body +
         "</body></file></xliff>";
}

std::string version_2(const std::string& body, const std::string& attributes = R"( trgLang="de")") {
  return R"(<xliff version="2.0" srcLang="en")" + attributes + "><file>" + body + "</file></xliff>";
}

std::string unit(const std::string& content, const std::string& attributes = "") {
  return "<trans-unit" + attributes + '>' + content + "</trans-unit>";
}

std::string new_target(const std::string& content) {
  return R"(<target state="needs-review-translation" state-qualifier="mt-suggestion">)" + content +
         "</target>";
}

}  // namespace

TEST_CASE("XLIFF 1 gets the targets that it lacks, with the source's inline codes") {
  const std::string source =
      R"(<source>a <g id='1'>b</g> &amp; <ph id="2">&lt;img/></ph> <mrk mtype="protected">c</mrk></source>)";
  const std::string expected = version_1(unit(
      source +
      new_target(
          R"(A <g id='1'>B</g> &amp; <ph id="2">&lt;img/></ph> <mrk mtype="protected">c</mrk>)")));
  for (const char* target : {"", "<target/>", "<target> </target>"})
    CHECK(shouted("a.xlf", version_1(unit(source + target), "")) == expected);
  CHECK(shouted("a.xlf", version_1(unit("\r\n\t<source>a\r\nb</source>\r\n")), "de", {"1 < 2"}) ==
        version_1(unit("\r\n\t<source>a\r\nb</source>\r\n\t" + new_target("A\r\nB") +
                       "\r\n\t<note from=\"tolk\">1 &lt; 2</note>\r\n")));
}

TEST_CASE("locked, finished and translated units are kept") {
  const std::string kept = unit("<source>a</source>", " translate='no'") +
                           unit("<source>a</source>", " approved='yes'") +
                           unit("<source>a</source>", " mq:locked='locked'") +
                           "<group translate='no'>" + unit("<source>a</source>") + "</group>" +
                           unit("<source>a</source><target state='final'/>") +
                           unit("<source>a</source><target state='new'>begun</target>") +
                           unit("<source>same</source><target>same</target>");
  CHECK(shouted("a.xlf",
                version_1(kept + unit("<source>a</source><target state='new'>a</target>"))) ==
        version_1(kept + unit("<source>a</source>" + new_target("A"))));
  // Where all targets are copies, none is a translation.
  CHECK(segments("a.xlf", version_1(unit("<source>same</source><target>same</target>"))) == "same");
}

TEST_CASE("a segmented source is translated segment by segment") {
  const auto mark = [](int id, const std::string& text) {
    return fmt::format(R"(<mrk mtype="seg" mid="{}">{}</mrk>)", id, text);
  };
  const std::string sources = "<source>a. b. c.</source><seg-source><g>" + mark(1, "a.") + "</g> " +
                              mark(2, "b.") + mark(3, "c.") + "</seg-source>";
  CHECK(shouted("a.xlf", version_1(unit(sources))) ==
        version_1(unit(sources + new_target("<g>" + mark(1, "A.") + "</g> " + mark(2, "B.") +
                                            mark(3, "C.")))));
  const std::string lock = R"(<sdl:seg-defs><sdl:seg id="3" locked="true"/></sdl:seg-defs>)";
  CHECK(
      shouted("a.sdlxliff", version_1(unit(sources + "<target>" + mark(1, "eins") +
                                           R"(<mrk mtype="seg" mid="2" />)" + mark(3, "") +
                                           "</target>" + lock))) ==
      version_1(unit(sources + new_target(mark(1, "eins") + mark(2, "B.") + mark(3, "")) + lock)));
}

TEST_CASE("XLIFF 2 gets targets, states and notes where its schema has them") {
  const std::string source = R"(<source>a <pc id="1">b</pc> <mrk translate="no">c</mrk></source>)";
  const std::string kept =
      R"(<ignorable><source> </source></ignorable><segment state="final"><source>d</source></segment>)";
  CHECK(
      shouted("a.xlf",
              version_2("<unit><originalData/><segment>" + source + "</segment>" + kept + "</unit>",
                        ""),
              "de", {"hm"}) ==
      version_2(
          R"(<unit><notes><note category="tolk">hm</note></notes><originalData/><segment state="translated" subState="tolk:machine-translated">)" +
          source + R"(<target>A <pc id="1">B</pc> <mrk translate="no">c</mrk></target></segment>)" +
          kept + "</unit>"));
}

TEST_CASE("XLIFF that is damaged, or would read another file, is refused") {
  const auto why = [](const std::string& text) { return refusal([&] { shouted("a.xlf", text); }); };
  CHECK_THAT(why("<xliff>\n<file></xliff>"), has("a.xlf:2") && has("not valid XML"));
  CHECK_THAT(why("<tmx/>"), has("not XLIFF"));
  CHECK_THAT(why("<xliff><file><unit><segment><source>a</source></segment></unit></file></xliff>"),
             has("<unit> does not belong"));
  CHECK_THAT(why("<xliff version='2.0'><file>" + unit("<source>a</source>") + "</file></xliff>"),
             has("<trans-unit> does not belong"));
  CHECK_THAT(
      why("<!DOCTYPE x [<!ENTITY e SYSTEM 'other'>]>" + version_1(unit("<source>&e;</source>"))),
      has("never read"));
  CHECK_THAT(why("<xliff><file target-language='de'/><file target-language='fr'/></xliff>"),
             has("de and fr"));
}

}  // namespace tolk::test
