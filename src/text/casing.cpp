#include "text/casing.h"

#include <unicode/locid.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "text/languages.h"
#include "text/regex.h"

namespace tolk {
namespace {

icu::UnicodeString as_utf16(std::string_view text) {
  return icu::UnicodeString::fromUTF8(std::string(text));
}

std::string as_utf8(const icu::UnicodeString& text) {
  std::string bytes;
  return text.toUTF8String(bytes);
}

icu::Locale locale_of(const std::string& language) { return {language_tag(language).c_str()}; }

bool is_all_in_capitals(std::string_view sentence) {
  if (std::ranges::any_of(sentence, [](char byte) { return byte >= 'a' && byte <= 'z'; }))
    return false;
  int capitals = 0;
  for (const char32_t sign : to_code_points(sentence)) {
    const auto code = static_cast<UChar32>(sign);
    if (u_isalpha(code) != 0 && u_isupper(code) == 0 && sign != U'ß') return false;
    capitals += u_isupper(code);
  }
  // WHO or AIDS on its own is an acronym, and "STOP!" is none.
  constexpr int kLongestAcronym = 4;
  return capitals >
         (sentence.find_first_of(" .!?") == std::string_view::npos ? kLongestAcronym : 1);
}

}  // namespace

std::vector<Edit> truecase(std::string_view sentence, const Tokenizer& tokenizer,
                           const std::string& language) {
  if (!is_all_in_capitals(sentence)) return {};
  static const Regex words(R"([\p{L}\p{M}]++(?:['’]\p{L}++)?)");
  const icu::Locale locale = locale_of(language);
  std::vector<Edit> edits;
  int64_t saved = 0;
  for (const Regex::Match& match : words.find_all(sentence)) {
    const ByteRange bytes = match[0].value();
    const std::string written(bytes.of(sentence));
    const icu::UnicodeString small = as_utf16(written).toLower(locale);
    std::vector forms{as_utf8(small), as_utf8(icu::UnicodeString(small).toTitle(nullptr, locale)),
                      written};
    if (edits.empty() || (language_match(language, "en") > 0 && first_character(written) == 'I' &&
                          !joins_word(first_character(written.substr(1))))) {
      forms.erase(forms.begin());
    }
    const auto subwords = [&](const std::string& form) {
      return std::ssize(tokenizer.encode(form));
    };
    edits.push_back({bytes, std::ranges::min(forms, {}, subwords)});
    saved += subwords(written) - subwords(edits.back().text);
  }
  return saved > 0 ? edits : std::vector<Edit>();
}

std::string in_capitals(std::string_view text, const std::string& language) {
  return as_utf8(as_utf16(text).toUpper(locale_of(language)));
}

}  // namespace tolk
