#include "text/languages.h"

#include <unicode/locid.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <map>
#include <sstream>

#include "text/unicode.h"

namespace tolk {
namespace {

// The two-letter code, and what else a column or key may be called.
constexpr std::array kLanguageNames{"ar ara arabic",
                                    "bg bul bulgarian",
                                    "cs ces cze czech čeština",
                                    "da dan danish dansk",
                                    "de deu ger german deutsch allemand",
                                    "el ell greek",
                                    "en eng english englisch anglais inglés",
                                    "es spa spanish español spanisch",
                                    "et est estonian",
                                    "fa fas persian",
                                    "fi fin finnish suomi",
                                    "fr fra fre french français französisch",
                                    "he heb hebrew",
                                    "hi hin hindi",
                                    "hu hun hungarian magyar",
                                    "id ind indonesian",
                                    "it ita italian italiano italienisch",
                                    "ja jpn japanese 日本語",
                                    "ko kor korean 한국어",
                                    "nl nld dutch nederlands",
                                    "no nor norwegian norsk",
                                    "pl pol polish polski",
                                    "pt por portuguese português",
                                    "ro ron romanian română",
                                    "ru rus russian русский",
                                    "sv swe swedish svenska",
                                    "th tha thai",
                                    "tr tur turkish türkçe",
                                    "uk ukr ukrainian",
                                    "vi vie vietnamese",
                                    "zh zho chinese 中文"};

const std::map<std::string, std::string>& codes_by_name() {
  static const auto codes = [] {
    std::map<std::string, std::string> all;
    for (const char* names : kLanguageNames) {
      std::istringstream words(names);
      for (std::string name; words >> name;) all[name] = std::string(names, 2);
    }
    return all;
  }();
  return codes;
}

}  // namespace

std::string language_tag(std::string_view label) {
  std::string tag = fold_case(normalize(label));
  std::ranges::replace(tag, '_', '-');
  const size_t end = std::min(tag.find('-'), tag.ends_with(')') ? tag.find(" (") : tag.size());
  const auto code = codes_by_name().find(tag.substr(0, end));
  if (code == codes_by_name().end()) return tag;
  return end < tag.size() && tag[end] == '-' ? code->second + tag.substr(end) : code->second;
}

std::string canonical_language(const std::string& code) {
  UErrorCode status = U_ZERO_ERROR;
  icu::Locale locale(code.c_str());
  locale.canonicalize(status);
  const auto tag = locale.toLanguageTag<std::string>(status);
  return U_FAILURE(status) != 0 || tag.starts_with("und") ? code : tag;
}

std::string language_name(const std::string& code) {
  icu::UnicodeString name;
  std::string text;
  icu::Locale(code.c_str()).getDisplayName(icu::Locale::getEnglish(), name).toUTF8String(text);
  return text.empty() ? code : text;
}

bool is_common_language(std::string_view label) {
  const std::string tag = language_tag(label);
  return tag.find(' ') == std::string::npos &&
         codes_by_name().contains(tag.substr(0, tag.find('-')));
}

int language_match(std::string_view label, std::string_view wanted) {
  const std::string has = language_tag(label);
  const std::string wants = language_tag(wanted);
  if (has.empty() || wants.empty()) return 0;
  if (has == wants) return 2;
  const bool is_variety = has.starts_with(wants + '-') || wants.starts_with(has + '-');
  return is_variety && has.find(' ') == std::string::npos ? 1 : 0;
}

}  // namespace tolk
