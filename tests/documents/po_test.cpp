#include "documents/translating.h"
#include "text/unicode.h"

namespace tolk::test {
namespace {

std::string header(const std::string& language, const std::string& more = "") {
  return "msgid \"\"\nmsgstr \"\"\n\"Language: " + language +
         "\\n\"\n\"Content-Type: text/plain; charset=UTF-8\\n\"\n" + more + '\n';
}

std::string entries(const std::string& text) {
  return shouted("a.po", header("de") + text).substr(header("de").size());
}

}  // namespace

TEST_CASE("new translations are fuzzy, and all else in a catalogue stays") {
  const std::string kept =
      "#. note\nmsgid   \"a\"\n\"b\"\nmsgstr \"kept\"\n\n#, fuzzy\n#~ msgid \"old\"\n#~ msgstr "
      "\"\"\n\n";
  CHECK(entries(kept + "#: a.c:1\n#| msgid \"was\"\nmsgctxt \"menu\"\nmsgid \"say "
                       "\\\"hi\\\"\"\nmsgstr \"\"\n") ==
        kept +
            "#: a.c:1\n#, fuzzy\n#| msgid \"was\"\nmsgctxt \"menu\"\nmsgid \"say "
            "\\\"hi\\\"\"\nmsgstr \"SAY \\\"HI\\\"\"\n");
  CHECK(entries("#, c-format\nmsgid \"%s is 5%% of % d\\n\\tor %<PRIu64>\\n\"\nmsgstr \"\"") ==
        "#, fuzzy, c-format\nmsgid \"%s is 5%% of % d\\n\\tor %<PRIu64>\\n\"\nmsgstr \"\"\n\"%s IS "
        "5%% OF % d\\n\"\n\"\\tOR %<PRIu64>\\n\"");
  CHECK_THAT(entries("#, ruby-format\nmsgid \"a %{name} %<n>d\"\nmsgstr \"\""),
             has("msgstr \"A %{name} %<n>d\""));
  CHECK_THAT(entries("#, java-format\nmsgid \"it''s {0}\"\nmsgstr \"\""),
             has("msgstr \"IT''S {0}\""));
  CHECK_THAT(entries("#, python-brace-format\nmsgid \"{{a}} {name:>{width}}\"\nmsgstr \"\""),
             has("msgstr \"{{A}} {name:>{width}}\""));
}

TEST_CASE("a tag or a URL with a directive in it stays whole") {
  CHECK_THAT(entries("#, c-format\nmsgid \"see <a href='%s'>this</a> or https://a.org/%s/x "
                     "now\"\nmsgstr \"\""),
             has("SEE <a href='%s'>THIS") && has("OR https://a.org/%s/x NOW"));
  CHECK_THAT(entries("#, python-brace-format\nmsgid \"see <a href='{url}'>this</a>\"\nmsgstr \"\""),
             has("SEE <a href='{url}'>THIS"));
}

TEST_CASE("a doubled ampersand is no mnemonic") {
  const std::string menu = "msgid \"&Open\"\nmsgstr \"\"\n\nmsgid \"Save && &Quit\"\nmsgstr \"\"\n";
  CHECK(segments("a.po", menu) == "Open|Save & Quit");
  CHECK_THAT(entries(menu), has("msgstr \"SAVE && &QUIT\""));
  CHECK_THAT(entries(menu + "\nmsgid \"a && b &lt; c\"\nmsgstr \"\"\n"), has("\"A && B &LT; C\""));
}

TEST_CASE("a plural gets each form of the language, and a template a header") {
  const std::string plural =
      "#, c-format\nmsgid \"one file\"\nmsgid_plural \"%d files\"\nmsgstr[0] \"\"\nmsgstr[1] "
      "\"\"\n";
  const std::string blank =
      "msgid \"\"\nmsgstr \"Content-Type: text/plain; charset=CHARSET\\nPlural-Forms: "
      "nplurals=INTEGER;\\n\"\n";
  CHECK_THAT(shouted("a.pot", blank + plural),
             has("charset=UTF-8") && has("Language: de") && has("nplurals=2; plural=(n != 1);") &&
                 has("msgstr[0] \"ONE FILE\"\nmsgstr[1] \"%d FILES\"\n"));
  const std::string english = replace_all(blank, "INTEGER;", "2; plural=(n != 1);");
  CHECK_THAT(shouted("a.pot", english + plural, "pl"),
             has("nplurals=3") && has("msgstr[0] \"ONE FILE\""));
  // Russian's first form is also that of 21.
  CHECK_THAT(shouted("a.pot", blank + plural, "ru"),
             has("msgstr[0] \"%d FILES\"") && has("msgstr[2] \"%d FILES\""));
  CHECK(shouted("a.po", plural, "zh")
            .ends_with("msgid_plural \"%d files\"\nmsgstr[0] \"%d FILES\"\n"));
  CHECK(
      segments(
          "a.po",
          "#, c-format\nmsgid \"%s: %lu file\"\nmsgid_plural \"%s: %lu files\"\nmsgstr[0] \"\"") ==
      "%s: 1 file|%s: %lu files");
}

TEST_CASE("the model reads a label without its mnemonic, which the translation gets back") {
  const std::string labels =
      "msgid \"_Open\"\nmsgstr \"\"\nmsgid \"Save _as\"\nmsgstr \"\"\nmsgid \"set "
      "LC_ALL\"\nmsgstr \"\"\n";
  CHECK(segments("a.po", labels) == "Open|Save as|set LC_ALL");
  CHECK_THAT(entries(labels), has("msgstr \"_OPEN\"") && has("msgstr \"S_AVE AS\""));
}

TEST_CASE("a catalogue is read in the charset that it declares, and written in UTF-8") {
  const std::string start =
      "msgid \"\"\r\nmsgstr \"Content-Type: text/plain; charset=KOI8-R\\n\"\r\n";
  for (const char* word : {"\xC4\xC1", "да"}) {
    CHECK_THAT(
        shouted("a.po", start + "msgid \"yes\"\r\nmsgstr \"" + word +
                            "\"\r\nmsgid \"no\"\r\nmsgstr \"\"\r\n"),
        has("charset=UTF-8") && has("\"да\"\r\n#, fuzzy\r\nmsgid \"no\"\r\nmsgstr \"NO\"\r\n"));
  }
}

TEST_CASE("a mistake in a catalogue is refused with its line") {
  CHECK_THAT(refusal([] { shouted("a.po", "msgid \"\"\nmsgid_plural \"a\""); }),
             has("a.po:2: not valid PO: 'msgid_plural'"));
  for (const char* second :
       {"msgstr \"a", R"(msgstr "a"b")", "msgid \"b\"", "msgstr[0] \"\"", "text", R"(msgstr "\q")"})
    CHECK_THAT(refusal([&] { shouted("a.po", std::string("msgid \"a\"\n") + second); }),
               has("a.po:2: not valid PO"));
}

}  // namespace tolk::test
