#include "text/languages.h"

#include <catch2/catch_test_macros.hpp>

#include "config/fields.h"

namespace tolk::test {

TEST_CASE("a common language is known by its codes, and by its names") {
  for (const char* line : {"cs ces cze Czech čeština",
                           "da dan Danish dansk",
                           "de deu ger German Deutsch allemand",
                           "el ell Greek",
                           "en eng English Englisch anglais inglés",
                           "es spa Spanish español Spanisch",
                           "fa fas Persian",
                           "fi fin Finnish suomi",
                           "fr fra fre French français Französisch",
                           "he heb Hebrew",
                           "hu hun Hungarian magyar",
                           "id ind Indonesian",
                           "it ita Italian italiano Italienisch",
                           "ja jpn Japanese 日本語",
                           "ko kor Korean 한국어",
                           "nl nld Dutch Nederlands",
                           "no nor Norwegian norsk",
                           "pl pol Polish polski",
                           "pt por Portuguese português",
                           "ro ron Romanian română",
                           "ru rus Russian русский",
                           "sv swe Swedish svenska",
                           "tr tur Turkish Türkçe",
                           "zh zho Chinese 中文"}) {
    const std::vector<std::string> labels = split_list(line);
    for (const std::string& label : labels) CHECK(language_tag(label) == labels.front());
  }
}

TEST_CASE("rows that stored runs trained on do not become headers") {
  for (const char* name : {"Tiếng Việt", "Indonesia", "inglese", "alemán", "Yoruba"})
    CHECK_FALSE(is_common_language(name));
}

TEST_CASE("a word that is also the code of a rare language is no language") {
  for (const char* word : {"to", "zu", "cat", "the", "man"}) CHECK_FALSE(is_common_language(word));
}

TEST_CASE("a file's extension is its language, unless it is a kind of file") {
  CHECK(language_in_name("train.hch") == "hch");
  CHECK(language_in_name("train.pt-BR.txt.xz") == "pt-BR");
  CHECK(language_in_name("dev.bzd_Latn.gz") == "bzd_Latn");
  for (const char* name : {"train.src", "train.tgt.gz", "train.en.bpe", "train.txt", "train"})
    CHECK(language_in_name(name).empty());
}

TEST_CASE("a variety is told by its script") {
  CHECK(are_written_alike("zh-TW", "cmn_Hant"));
  CHECK_FALSE(are_written_alike("zh-TW", "cmn_Hans"));
}

}  // namespace tolk::test
