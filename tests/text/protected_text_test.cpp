#include "text/protected_text.h"

#include <catch2/catch_test_macros.hpp>

#include "text/casing.h"
#include "text/language_guess.h"

namespace tolk::test {
namespace {

std::string protected_in(const std::string& text) {
  std::string all;
  for (const Tag& tag : find_protected(text))
    all += (all.empty() ? "" : "|") + std::string(tag.bytes.of(text));
  return all;
}

}  // namespace

TEST_CASE("placeholders, links and emoji are found whole, wherever they stand") {
  for (const std::string form : {"%s",
                                 "%5.2f",
                                 "%lld",
                                 "%1",
                                 "%1$s",
                                 "%(name)s",
                                 "%@",
                                 "%PRODUCTNAME",
                                 "%NAME%",
                                 "%count%",
                                 "{0}",
                                 "{}",
                                 "{name}",
                                 "{0:%Y %m}",
                                 "{{ user.name }}",
                                 "${HOME}",
                                 "%{count}",
                                 "$(ARG1)",
                                 "$name$",
                                 "$PATH",
                                 "$1",
                                 "&amp;",
                                 "@ann",
                                 "#tolk",
                                 "[ProductName]",
                                 "{ $name }",
                                 "%<name>s",
                                 "%#@files@",
                                 "https://a.org/{id}/b",
                                 "example.com.au",
                                 "example.org:80/a",
                                 "https://example.org/a_(b)?c=Ü&d#e",
                                 "www.example.org",
                                 "example.com/a",
                                 "jörg.a+b@müller.de",
                                 "C:\\Users\\a.txt",
                                 "/usr/bin/env",
                                 "😀",
                                 "👩‍👩‍👧 🇩🇪",
                                 "1️⃣",
                                 "❤️",
                                 "<br/>",
                                 "<a href=\"a b\">"}) {
    for (const char* frame : {"{}", "See {}.", "a ({}), b", "“{}”"})
      CHECK(protected_in(replace_all(frame, "{}", form)) == form);
  }
  CHECK(protected_in("%s%d %1%2 at https://example.org是网站") ==
        "%s|%d|%1|%2|https://example.org");
  CHECK(protected_in("请访问https://example.org/help获取，或@ann和/usr/bin目录") ==
        "https://example.org/help|@ann|/usr/bin");
  CHECK(protected_in("Use --force") == "--force");
  CHECK(protected_in("<no file %s> <0>a</0> {1>b<1}") == "%s|<0>|</0>|{1>|<1}");
  CHECK(protected_in("{n, plural, one {dog} other {# dogs of {name}}}") ==
        "{n, plural, one {|} other {|#|{name}|}}");
  CHECK(protected_in("<None> is <em>not</em> --force") == "<em>|</em>|--force");
}

TEST_CASE("ordinary text has none") {
  for (const char* text :
       {"It rose 5% in a year, 20%of it, by a 10%ige rate and 3 % d'entre eux.",
        "$5 million, $2.50 or $30", "and/or km/h 1/2/2020", "AT&T; a < b > c",
        "if x<y and y>z, press <A>", "don&#39;t, don&apos;t", "Ke$ha 50%OFF %100",
        "[MUSIC] {a b c}", "© 2020, e.g. C# -- so", "Note: a.m."})
    CHECK(protected_in(text).empty());
}

TEST_CASE("only placeholders without a number or a name keep their order") {
  for (const char* form : {"%s", "%02d", "{}"}) CHECK(find_protected(form).at(0).keeps_order);
  for (const char* form : {"%1$s", "%1", "{0}", "%name"})
    CHECK_FALSE(find_protected(form).at(0).keeps_order);
}

TEST_CASE("capitals follow their language") {
  CHECK(in_capitals("straße", "de") == "STRASSE");
  CHECK(in_capitals("için", "tr") == "İÇİN");
}

TEST_CASE("a text's language is told among those that are given") {
  const std::vector<std::string> languages{"en", "de", "fr", "ru", "uk", "zh", "ja", "nah"};
  const std::vector<std::string> texts{"The dog is in the garden.",
                                       "Der Hund ist im Garten.",
                                       "Le chien est dans le jardin.",
                                       "Это собака, и она в саду.",
                                       "Це її собака.",
                                       "狗在花园里。",
                                       "犬は庭にいます。",
                                       "nimitztlazohtla huan nicnequi nicmatiz quenin timotoca"};
  for (size_t i = 0; i + 1 < texts.size(); ++i) {
    const std::vector<double> found = guess_language(texts[i], languages);
    CHECK(languages[std::ranges::max_element(found) - found.begin()] == languages[i]);
  }
  CHECK(guess_language(texts.back(), std::vector<std::string>{"es", "nah"})[1] > 0.8);
  CHECK(guess_language("42", std::vector<std::string>{"en", "de"})[0] == 0.5);
}

}  // namespace tolk::test
