#include "text/languages.h"

#include <unicode/locid.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <map>

#include "config/fields.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// Not every language, since a first row such as "to | zu" or "cat | gat" would pass for a header.
constexpr std::string_view kCommonLanguages =
    "ar bg cs da de el en es et fa fi fr he hi hu id it ja ko nl no pl pt ro ru sv th tr uk vi zh";
// Besides English, the languages in which they are named. Another name would make a header of a
// row that stored runs trained on, and those could then not resume.
constexpr std::string_view kWithOwnName =
    "cs da de es fi fr hu it ja ko nl no pl pt ro ru sv tr zh";
constexpr std::array<std::pair<const char*, const char*>, 7> kWithForeignName{{{"de", "fr"},
                                                                               {"en", "de"},
                                                                               {"en", "es"},
                                                                               {"en", "fr"},
                                                                               {"es", "de"},
                                                                               {"fr", "de"},
                                                                               {"it", "de"}}};

std::string display_name(const std::string& code, const std::string& in_language) {
  icu::UnicodeString name;
  std::string text;
  return icu::Locale(code.c_str())
      .getDisplayName(icu::Locale(in_language.c_str()), name)
      .toUTF8String(text);
}

// The two-letter code, by what a column or key may be called.
const std::map<std::string, std::string>& codes_by_name() {
  static const auto codes = [] {
    // ISO 639-2's bibliographic codes, which ICU reads but does not write.
    std::map<std::string, std::string> all{{"cze", "cs"}, {"fre", "fr"}, {"ger", "de"}};
    const auto add_name = [&](const std::string& code, const std::string& in_language) {
      all[fold_case(display_name(code, in_language))] = code;
    };
    for (const std::string& code : split_list(std::string(kCommonLanguages))) {
      all[code] = all[icu::Locale(code.c_str()).getISO3Language()] = code;
      add_name(code, "en");
    }
    for (const std::string& code : split_list(std::string(kWithOwnName))) add_name(code, code);
    for (const auto& [code, in_language] : kWithForeignName) add_name(code, in_language);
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
  const std::string name = display_name(code, "en");
  return name.empty() ? code : name;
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
