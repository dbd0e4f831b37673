#include "text/languages.h"

#include <unicode/locid.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <map>
#include <regex>

#include "config/fields.h"
#include "text/file_types.h"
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

const std::map<std::string, std::string>& any_code_by_name() {
  static const auto codes = [] {
    std::map<std::string, std::string> all;
    for (const char* const* code = icu::Locale::getISOLanguages(); *code != nullptr; ++code) {
      for (const char* in_language : {"en", *code}) {
        // Where ICU has no name, it gives the code.
        const std::string name = display_name(*code, in_language);
        if (name != *code) all.emplace(fold_case(normalize(name)), canonical_language(*code));
      }
    }
    return all;
  }();
  return codes;
}

// Extensions that are seen far more often than the small languages whose codes some of them are.
constexpr std::string_view kNoLanguages =
    " all bak bin bpe cln csv dat dev doc err hyp idx inp log lst mix new old ori out raw ref seg"
    " sgm snt spm src sys tab tar tgt tmp tmx tok trg trn tru tst tsv utf val xml ";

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
  if (code == "pob") return "pt-BR";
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

std::string language_named(std::string_view label) {
  std::string name = fold_case(normalize(label));
  if (name.ends_with(')')) name = name.substr(0, name.find(" ("));
  const auto found = any_code_by_name().find(name);
  return found == any_code_by_name().end() ? "" : found->second;
}

int any_language_match(std::string_view label, std::string_view wanted) {
  if (const int match = language_match(label, wanted); match > 0) return match;
  const auto code_of = [](std::string_view text) {
    constexpr size_t kLongestCode = 12;
    std::string code = language_named(text);
    if (!code.empty() || text.size() > kLongestCode) return code;
    static const std::regex form("[a-z]{2,3}(-[a-z0-9]+)*");
    code = language_tag(text);
    return std::regex_match(code, form) ? canonical_language(code) : code;
  };
  return language_match(code_of(label), code_of(wanted));
}

bool are_written_alike(const std::string& code, const std::string& other) {
  const auto language_and_script = [](const std::string& of) {
    UErrorCode status = U_ZERO_ERROR;
    icu::Locale locale(canonical_language(of).c_str());
    const std::string language = locale.getLanguage();
    locale.addLikelySubtags(status);
    return std::pair(language, std::string(locale.getScript()));
  };
  return language_and_script(code) == language_and_script(other);
}

bool is_right_to_left(const std::string& code) {
  return !code.empty() && icu::Locale(canonical_language(code).c_str()).isRightToLeft() != 0;
}

std::string language_in_name(const std::filesystem::path& file) {
  std::filesystem::path name = without_compression(file);
  while (name.extension() == ".txt") name = name.stem();
  static const std::regex form(R"(\.([a-z]{2,3})([-_][A-Za-z]{2,4})?)");
  const std::string extension = name.extension();
  std::smatch parts;
  if (!std::regex_match(extension, parts, form)) return "";
  return kNoLanguages.find(' ' + parts.str(1) + ' ') == std::string::npos ? extension.substr(1)
                                                                          : "";
}

}  // namespace tolk
