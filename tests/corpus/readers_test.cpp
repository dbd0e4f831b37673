#include <fmt/ranges.h>

#include <catch2/generators/catch_generators.hpp>
#include <nlohmann/json.hpp>
#include <regex>

#include "base/random.h"
#include "corpus/readers/pairs.h"
#include "support/files.h"
#include "support/refusal.h"
#include "text/unicode.h"

namespace tolk::test {
namespace {

using Lines = std::vector<std::string>;
using Pairs = std::vector<std::pair<std::string, std::string>>;

// "source|target" for each sound pair, and "!" for each with a flaw.
Lines read(const std::string& name, const std::string& bytes, CorpusOptions corpus = {},
           const Languages& languages = {"en", "de"}) {
  const Scratch scratch;
  corpus.file = scratch.write(name, bytes);
  Lines pairs;
  read_pairs(corpus, {languages}, [&](const RawPair& pair) {
    pairs.push_back(pair.flaw == Flaw::none ? normalize(pair.source) + "|" + normalize(pair.target)
                                            : "!");
  });
  return pairs;
}

std::string why_not(const std::string& name, const std::string& bytes,
                    const CorpusOptions& corpus = {}, const Languages& languages = {"en", "de"}) {
  return refusal([&] { read(name, bytes, corpus, languages); });
}

std::string replaced(const std::string& text, const char* pattern, const char* replacement) {
  return std::regex_replace(text, std::regex(pattern), replacement);
}

std::string variant(const std::string& language, const std::string& segment) {
  return fmt::format(R"(<tuv xml:lang="{}"><seg>{}</seg></tuv>)", language, segment);
}

std::string memory(const Lines& units, const std::string& prologue = "") {
  return fmt::format("{}<tmx><header/><body>\n<tu>{}</tu>\n</body></tmx>", prologue,
                     fmt::join(units, "</tu>\n<tu>"));
}

std::string utf16(const std::string& text) {
  std::string bytes;
  for (const char32_t unit : to_code_points(text)) {
    bytes += {static_cast<char>(unit & 0xFF), static_cast<char>(unit >> 8)};
  }
  return bytes;
}

Pairs awkward_pairs(Random& random) {
  const Lines parts{"a", "Tür", " ",  "\"", ",", ";",   "<",
                    "&", "\\",  "好", "{",  "'", "]]>", "\u2028"};
  const auto text = [&] {
    std::string all = parts[random.below(parts.size())] + "x";
    for (uint64_t n = random.below(8); n > 0; --n) all += parts[random.below(parts.size())];
    return all;
  };
  Pairs pairs(1 + random.below(6));
  for (auto& pair : pairs) pair = {text(), text()};
  return pairs;
}

// The same corpus in every format, by file name.
std::map<std::string, std::string> written(const Pairs& pairs, Random& random) {
  const char delimiter = random.below(2) == 0 ? ',' : ';';
  const auto cell = [](const std::string& text) {
    return '"' + replaced(replaced(text, "\"", "\"\""), " ", "\r\n") + '"';
  };
  const auto escaped = [](const std::string& text) {
    return replaced(replaced(replaced(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
  };
  std::map<std::string, std::string> files{{"a.csv", fmt::format("de{}en\r\n", delimiter)}};
  Lines units;
  for (const auto& [source, target] : pairs) {
    files["a.tsv"] += fmt::format("{}\t{}\n", source, target);
    files["a.csv"] += fmt::format("{}{}{}\r\n", cell(target), delimiter, cell(source));
    files["a.jsonl"] += nlohmann::json{{"en", source}, {"de", target}}.dump() + '\n';
    units.push_back(variant("de", escaped(target)) + variant("en", escaped(source)));
  }
  files["a.tmx"] = memory(units);
  return files;
}

}  // namespace

TEST_CASE("in TSV quotes are text, and columns go by header or option") {
  CHECK(read("a.tsv", "\"Hi\t\"Hallo\n\nso\"\tso\"\t\n") == Lines{"\"Hi|\"Hallo", "so\"|so\""});
  const std::string table = "7\tHund\tdog\tchien\n8\tTür\tdoor\t\n";
  const Lines expected{"dog|Hund", "door|Tür"};
  const std::string title = GENERATE("", "My corpus\t\t\t\n\n", "Exported\tin May\n");
  const std::string header =
      GENERATE("id\tde\ten\tfr\n", "Nr\tDeutsch\tEnglish (US)\tNote\n", "id\tDE_de\t en-GB \tfr\n",
               "id\tTarget\tSource\tx\n", "id\ttext_de\tEnglish sentence\t\n");
  CHECK(read("a.tsv", title + header + table) == expected);
  CHECK(read("a.tsv", title + header + table, {.columns = "3,2"}) == expected);
  CHECK(read("a.tsv", title + "n\tB\tA\tC\n" + table, {.columns = "a,b"}) == expected);
  CHECK(read("a.tsv", "n\tB\tA\n" + table, {.columns = "3,2", .skip_lines = 1}) == expected);
  CHECK(read("a.tsv", "Corpus\tMay\nde\ten\nes\tit\n") == Lines{"it|es"});
  CHECK(read("a.tsv", "1\ta\tb\n2\tc\td\te\n3\tf\tg\n", {.columns = "2,3"}) ==
        Lines{"a|b", "!", "f|g"});
  CHECK(read("a.tsv", "English\tEnglisch\n") == Lines{"English|Englisch"});
  CHECK(read("a.tsv", "a\tb\nc\td\ne\tf\tg\nh\n") == Lines{"a|b", "c|d", "!", "h|"});
}

TEST_CASE("a table that could be read in two ways is refused") {
  CHECK_THAT(why_not("a.tsv", "1\tdog\tHund\n"), has("a.tsv:1") && has("--columns"));
  CHECK_THAT(why_not("a.tsv", "en\tde\tde\na\tb\tc\n"), has("equally well"));
  CHECK_THAT(why_not("a.tsv", "en\tfr\na\tb\n"), has("(en, fr)"));
  CHECK_THAT(why_not("a.tsv", "de\ten\na\tb\n", {}, {}), has("--langs"));
  CHECK_THAT(why_not("a.tsv", "a\tb\n", {.columns = "x,y"}), has("no header has"));
  CHECK_THAT(why_not("a.tsv", "a\tb\n", {.columns = "1"}), has("two names or numbers"));
  CHECK_THAT(why_not("a.tsv", "en\tde\n1\tdog\tHund\n2\tdoor\tTür\n"), has("most rows have 3"));
  CHECK_THAT(why_not("a.tsv", "Übersetzung\tEnglish\nHund\tdog\n"), has("--columns"));
  CHECK_THAT(why_not("a.tsv", "English\tTranslation\tSource\na\tb\twiki\n"), has("cannot tell"));
  CHECK_THAT(why_not("a.tsv", "\"de\"\t\"en\"\n\"a\"\t\"b\"\n"), has("--quotes cells"));
  CHECK_THAT(why_not("a.tsv", "a,b\nc,d\n"), has("one cell each"));
  CHECK_THAT(why_not("a.txt", "a b\n"), has("--format"));
}

TEST_CASE("half a character in UTF-16 costs one row") {
  const std::string half("\x3D\xD8");
  CHECK(read("a.tsv", utf16("\uFEFFx\ty") + half + utf16("\nc\td\n")) == Lines{"!", "c|d"});
}

TEST_CASE("CSV as spreadsheets write it") {
  const Lines expected{"Yes, \"you\"|Ja; du", "two lines|zwei, Zeilen"};
  CHECK(read("a.csv", GENERATE("\"Yes, \"\"you\"\"\",Ja; du\n\"two\nlines\",\"zwei, Zeilen\"\n",
                               "\uFEFFen;de\r\n\"Yes, \"\"you\"\"\";\"Ja; "
                               "du\"\r\n\"two\nlines\";zwei, Zeilen\r\n;\r\n",
                               "sep=|\nYes, \"you\"|Ja; du\ntwo lines|zwei, Zeilen",
                               "Corpus,,\nid,en,de\n1, \"Yes, \"\"you\"\"\" ,Ja; du\n2,two "
                               "lines,\"zwei, Zeilen\"")) == expected);
  CHECK(read("a.csv", "Well, yes;Na, ja\n") == Lines{"Well, yes|Na, ja"});
  CHECK(read("a.csv", "\"No\" he said;Nein\n") == Lines{"\"No\" he said|Nein"});
  CHECK_THAT(why_not("a.csv", "a,b\n\"c,d\ne,f\n"), has("a.csv:2") && has("quote"));
  CHECK_THAT(why_not("a.csv", "a,b\n\"c,d\n\"e,f\ng,h\n"), has("a.csv:2") && has("quote"));
}

TEST_CASE("a translation memory is read by language") {
  const std::string tmx =
      memory({variant("fr", "chien") + variant("DE", "Der\n <hi>Hund</hi>") +
                  variant("en-US", "The <bpt i='1'>&lt;b&gt;</bpt>dog<ept i='1'>&lt;/b&gt;</ept>"),
              variant("en-US", "alone") + variant("fr", "seul"),
              "<note>x</note>" + variant("en-GB", "colour") +
                  variant("en", "a<ph>&lt;br/></ph>b &amp; c") +
                  R"(<tuv lang="de"><prop>p</prop><seg><![CDATA[<Tür>]]></seg></tuv>)"},
             R"(<?xml version="1.0" encoding="UTF-16"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">)");
  const Lines expected{"The dog|Der Hund", "!", "a b & c|<Tür>"};
  CHECK(read("a.tmx", tmx) == expected);
  CHECK(read("a.tmx", utf16("\uFEFF" + tmx)) == expected);
  CHECK(read("a.xml.gz", gzipped(utf16(tmx))) == expected);
  CHECK(read("a.tmx", replaced(replaced(tmx, "UTF-16", "ISO-8859-1"), "ü", "\xFC")) == expected);
  CHECK(read("a.tmx", tmx, {}, {"en-GB", "en"}) == Lines{"!", "!", "colour|a b & c"});
  CHECK_THAT(refusal([&] { read("a.tmx", tmx, {}, {"en", "yo"}); }),
             has("no unit has both en and yo"));
  CHECK_THAT(why_not("a.tmx", replaced(tmx, "ü", "\xFC")), has("a.tmx:5") && has("--encoding"));
  CHECK_THAT(why_not("a.tmx", tmx, {}, {"en", "sv"}), has("DE, ") && has("--langs"));
  CHECK(read("a.tmx", memory({variant("en", "так,<ph/>мир<ph/>!") + variant("de", "好<ph/>好")})) ==
        Lines{"так, мир!|好好"});
  CHECK_THAT(why_not("a.tmx", replaced(tmx, "\"en\"", "\"en-AU\"")), has("en-AU, en-GB"));
  CHECK_THAT(why_not("a.tmx", tmx, {}, {}), has("--langs"));
  CHECK_THAT(why_not("a.tmx", tmx.substr(0, tmx.size() - 9)), has("not valid XML"));
}

TEST_CASE("a placeholder in a translation memory stays one") {
  CHECK(
      read("a.tmx", memory({variant("en", "Page <ph>%1</ph> of <ph x='7'/>") +
                            variant("de", "Seite <ph>%1</ph> von <ph x='7'>&lt;field/></ph>")})) ==
      Lines{"Page %1 of {7}|Seite %1 von {7}"});
}

TEST_CASE("a code that is a word on one side is a placeholder on both") {
  CHECK(read("a.tmx", memory({variant("en", "<ph/> files") + variant("de", "<ph/> Dateien")})) ==
        Lines{"{1} files|{1} Dateien"});
}

TEST_CASE("XLIFF and PO are corpora, in either direction and without their drafts") {
  const std::string xliff =
      R"(<?xml version="1.0"?><xliff version="1.2"><file source-language="en-US" target-language="de"><body>
      <trans-unit><source>Page <x id="1"/> of <g>all</g></source><target>Seite <x id="1"/> von <g>allen</g></target></trans-unit>
      <trans-unit><source>a</source><target state="new">a</target><alt-trans><target>b</target></alt-trans></trans-unit>
      </body></file></xliff>)";
  CHECK(read(GENERATE("a.xlf", "a.xml"), xliff) ==
        Lines{"Page {1} of all|Seite {1} von allen", "!"});
  CHECK(read("a.xlf", xliff, {}, {"de", "en"}).front() == "Seite {1} von allen|Page {1} of all");
  CHECK_THAT(why_not("a.xlf", xliff, {}, {"en", "fr"}), has("from en-US to de") && has("--langs"));
  const std::string po = R"(msgid ""
      msgstr "Language: de\n"
      msgid "&Open"
      msgstr "Ö&ffnen"
      #, fuzzy
      msgid "a"
      msgstr "b"
      msgid "%d file"
      msgid_plural "%d files"
      msgstr[0] "%d Datei"
      msgstr[1] "%d Dateien")";
  CHECK(read("a.po", po) == Lines{"Open|Öffnen", "!", "%d file|%d Datei", "%d files|%d Dateien"});
}

TEST_CASE("no external entity is read, and none grows without bound") {
  const Scratch scratch;
  const std::string other = scratch.write("other", "<!ENTITY e 'from the other file'>");
  const Lines unit{variant("en", "&e;") + variant("de", "b")};
  CHECK_THAT(why_not("a.tmx", memory(unit, "<!DOCTYPE tmx [<!ENTITY e SYSTEM '" + other + "'>]>")),
             has("never read"));
  CHECK_THAT(why_not("a.tmx", memory(unit, "<!DOCTYPE tmx SYSTEM '" + other + "'>")),
             has("not declared"));
  std::string entities = "<!ENTITY e0 'ha'><!ENTITY e '&e40;'>";
  for (int i = 1; i <= 40; ++i) entities += fmt::format("<!ENTITY e{0} '&e{1};&e{1};'>", i, i - 1);
  CHECK_THAT(why_not("a.tmx", memory(unit, "<!DOCTYPE tmx [" + entities + "]>")), has("a.tmx:2"));
}

TEST_CASE("JSON Lines, nested or flat") {
  const std::string lines = R"({"id": 1, "translation": {"de": "T\u00fcr", "en": "door"}}

{"en": "two\nlines", "de": "zwei", "score": 0.5}
{"source": "a", "target": "b"}
{"en": "alone", "de": null}
{"en": "cut)";
  CHECK(read(GENERATE("a.jsonl", "a.json"), lines) ==
        Lines{"door|Tür", "two lines|zwei", "a|b", "!", "!"});
  CHECK(read("a.jsonl", R"({"q": "a", "r": "b"})", {.columns = "r,q"}) == Lines{"b|a"});
  CHECK_THAT(why_not("a.jsonl", R"({"q": "a", "r": "b"})"), has("(q, r)"));
}

TEST_CASE("any text comes out of every format as it went in, but not out of half a gzip") {
  Random random(1);
  for (int trial = 0; trial < 100; ++trial) {
    const Pairs pairs = awkward_pairs(random);
    Lines expected;
    for (const auto& [one, other] : pairs)
      expected.push_back(normalize(one) + "|" + normalize(other));
    for (const auto& [name, bytes] : written(pairs, random)) {
      CAPTURE(bytes);
      REQUIRE(read(name, bytes) == expected);
      const std::string packed = gzipped(bytes);
      REQUIRE(read(name + ".gz", packed) == expected);
      const size_t kept = 2 + random.below(packed.size() - 2);
      CHECK_THAT(why_not(name + ".gz", packed.substr(0, kept)), has("cut short"));
    }
  }
}

TEST_CASE("a damaged file is read or refused, and nothing else happens") {
  constexpr std::string_view kLikely = "<>/&\"\t,;\n{}[]\\\xFF";
  Random random(2);
  int refused = 0;
  for (int trial = 0; trial < 300; ++trial) {
    for (auto [name, bytes] : written(awkward_pairs(random), random)) {
      bytes[random.below(bytes.size())] = kLikely[random.below(kLikely.size())];
      CAPTURE(bytes);
      try {
        const Lines pairs = read(name, bytes);
        REQUIRE(pairs.size() <= 1 + static_cast<size_t>(std::ranges::count(bytes, '\n')));
      } catch (const InputError&) {
        ++refused;
      }
    }
  }
  CHECK(refused > 100);
}

TEST_CASE("input past the limits on length and nesting is refused") {
  const std::string huge(5 << 20, 'a');
  std::string endless_cell = "a,b\n\"";
  std::string nest = "<tmx>";
  for (int i = 0; i < 1 << 20; ++i) endless_cell += "a\n";
  for (int i = 0; i < 40; ++i) nest += "<hi>";
  CHECK_THAT(why_not("a.tsv", huge), has("longer than"));
  CHECK_THAT(why_not("a.csv", endless_cell + "\",b\n"), has("a.csv:2"));
  CHECK_THAT(why_not("a.tmx", nest), has("nested over 32"));
  CHECK_THAT(why_not("a.tmx", memory({variant("en", huge)})), has("over 1 MiB"));
  CHECK_THAT(why_not("a.tmx", memory({variant(huge, "a")})), has("over 4 MiB"));
  const std::string deep = std::string(200'000, '[') + std::string(200'000, ']');
  CHECK(read("a.jsonl", R"({"en": "a", "de": "b", "x": )" + deep + "}") == Lines{"!"});
}

TEST_CASE("a spreadsheet's TSV is read without its quotes, wherever the first one comes") {
  const std::string cells =
      "\"Say \"\"hi\"\", you\"\tHallo\r\n\"two\nlines\"\t\"zwei\nZeilen\"\r\n\"Yes, you\"\tJa\r\n";
  const Lines expected{"Say \"hi\", you|Hallo", "two lines|zwei Zeilen", "Yes, you|Ja"};
  CHECK(read("a.txt", utf16("\uFEFFen\tde\r\n" + cells)) == expected);
  std::string plain;
  for (int i = 0; i < 5000; ++i) plain += "a\tb\n";
  const Lines late = read("a.tsv", plain + cells);
  CHECK(Lines(late.begin() + 5000, late.end()) == expected);
  CHECK(read("a.tsv", "id\ten\tde\n1\t\"a\nb\"\tc\n") == Lines{"a b|c"});
}

TEST_CASE(
    "quotes that no spreadsheet wrote are text, and each reading of the others has its flag") {
  CHECK(read("a.tsv", "\"Stop!\"\t\"Halt!\"\nGo\tLos\n") == Lines{"\"Stop!\"|\"Halt!\"", "Go|Los"});
  CHECK(read("a.tsv", "a\t\"Hallo\nb\"\tc\n") == Lines{"a|\"Hallo", "b\"|c"});
  CHECK(read("a.tsv", "\"a\tb\nc\td\"\n") == Lines{"\"a|b", "c|d\""});
  CHECK(read("a.tsv", "\"a\tb\"\n") == Lines{"\"a|b\""});
  const std::string either = "Go\tLos\n\"Yes, you\"\t\"Ja, du\"\n";
  CHECK_THAT(why_not("a.tsv", either),
             has("a.tsv:2") && has("--quotes cells") && has("--quotes text"));
  CHECK(read("a.tsv", either, {.quotes = Quotes::cells}).back() == "Yes, you|Ja, du");
  CHECK(read("a.tsv", either, {.format = CorpusFormat::csv}).back() == "Yes, you|Ja, du");
  CHECK(read("a.tsv", either, {.quotes = Quotes::text}).back() == "\"Yes, you\"|\"Ja, du\"");
}

TEST_CASE("a header is found by the name or code of any language, and is never a pair") {
  const std::string header =
      GENERATE("Yoruba\tIgbo\n", "yor\tibo\n", "Èdè Yorùbá\tIgbo (Nigeria)\n");
  CHECK(read("a.tsv", header + "Omi\tMmiri\n", {}, {"ig", "yo"}) == Lines{"Mmiri|Omi"});
  const std::string named = "Yoruba\tIgbo\nOmi\tMmiri\n";
  CHECK(read("a.tsv", named, {}, {}) == Lines{"Omi|Mmiri"});
  CHECK_THAT(why_not("a.tsv", named), has("(Yoruba, Igbo)") && has("--columns"));
  CHECK(read("a.tsv", named, {.columns = "2,1"}) == Lines{"Mmiri|Omi"});
  CHECK(read("a.tsv", "Bribri\tSpanish\ndi'\tagua\n", {}, {"es", "bzd"}) == Lines{"agua|di'"});
  CHECK(read("a.tsv", "English\tFarsi\na\tb\n", {}, {"en", "fa"}) == Lines{"a|b"});
  CHECK(read("a.tsv", "German translation\tEnglish original\nb\ta\n") == Lines{"a|b"});
  const std::string other_name = "Aymara\tCastellano\numa\tagua\n";
  CHECK_THAT(why_not("a.tsv", other_name, {}, {"es", "aym"}), has("with --columns A,B"));
  for (const char* columns : {"2,1", "Castellano,Aymara"})
    CHECK(read("a.tsv", other_name, {.columns = columns}, {"es", "aym"}) == Lines{"agua|uma"});
  CHECK(read("a.tsv", "to\tzu\ncat\tKatze\n") == Lines{"to|zu", "cat|Katze"});
}

TEST_CASE("in a memory, control characters are spaces and OmegaT's tags are no text") {
  const std::string tmx = memory({variant("en", "a\vb&#xB;c&#11;d&#233;") +
                                  variant("de", "&lt;f0>a&lt;/f0> b&lt;x1/>c &lt;h1> 1&lt;2")});
  CHECK(read("a.tmx", tmx) == Lines{"a b c dé|a b c <h1> 1<2"});
  CHECK(read("a.tmx", replaced(tmx, "<header", "<header creationtool='OmegaT'")) ==
        Lines{"a b c dé|a b c 1<2"});
  std::string references;  // of which chunks end inside some
  for (int i = 0; i < 100'000; ++i) references += "&#x1F;";
  CHECK(read("a.tmx", memory({variant("en", "a" + references + "b") + variant("de", "c")})) ==
        Lines{"a b|c"});
}

TEST_CASE("the first version of the readers gives the pairs that stored runs began with") {
  const Scratch scratch;
  const auto pairs_of = [&](const std::string& name, const std::string& bytes) {
    std::string all;
    read_pairs({.file = scratch.write(name, bytes)},
               {{"ig", "yo"}, "latin-1", /*is_first_version=*/true},
               [&](const RawPair& pair) { all += pair.source + "|" + pair.target + " "; });
    return all;
  };
  CHECK(pairs_of("a.tsv", "Yoruba\tIgbo\n\"a\"\"\"\tb\x92\n") == "Yoruba|Igbo \"a\"\"\"|b\u0092 ");
  CHECK(pairs_of("a.tmx", memory({variant("ig", "&lt;f0>") + variant("yo", "b")})) == "<f0>|b ");
}

}  // namespace tolk::test
