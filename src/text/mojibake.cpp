#include "text/mojibake.h"

#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unicode/uscript.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "text/unicode.h"

namespace tolk {
namespace {

using CodePage = std::unordered_map<char32_t, char>;  // its upper half

const std::vector<CodePage>& code_pages() {
  static const std::vector<CodePage> pages = [] {
    std::vector<CodePage> all;
    for (const char* name : {"ISO-8859-1", "windows-1252", "windows-1250", "ISO-8859-2",
                             "windows-1251", "macintosh", "ibm-850", "ibm-437"}) {
      CodePage& page = all.emplace_back();
      for (int value = 0x80; value <= 0xFF; ++value) {
        const auto byte = static_cast<char>(value);
        page[icu::UnicodeString(&byte, 1, name).char32At(0)] = byte;
      }
    }
    return all;
  }();
  return pages;
}

// Right text can be valid UTF-8 in a code page by chance, as Czech "ÚŽ" and "ášť", Ukrainian "Ні"
// and German "ß“" are, but then stands for a lone letter that is rare or of another script.
bool is_plausible(std::u32string_view text) {
  constexpr char32_t kPhoneticLetters = 0x250;
  size_t latin = 0;
  size_t others = 0;
  bool was_other = false;
  bool has_other_word = false;  // French "l’é" and Italian "c’è" stand for lone letters
  for (const char32_t sign : text) {
    const int script = script_of(sign);
    if (u_isdefined(static_cast<UChar32>(sign)) == 0) return false;
    latin += script == USCRIPT_LATIN ? 1 : 0;
    const bool is_other = sign >= kPhoneticLetters && script != USCRIPT_COMMON &&
                          script != USCRIPT_LATIN && script != USCRIPT_INHERITED;
    others += is_other ? 1 : 0;
    has_other_word |= is_other && was_other;
    was_other = is_other;
  }
  // What "áš" and a third letter stand for in ISO 8859-2, but for Yoruba's "ṣ".
  const auto is_rare = [](char32_t sign) { return sign > U'ṣ' && sign <= U'ṿ'; };
  const auto is_ascii = [](char32_t sign) { return sign < 0x80; };
  if (std::ranges::all_of(text, [&](char32_t sign) { return is_ascii(sign) || is_rare(sign); }))
    return false;
  return others == 0 || (others > 2 && has_other_word) || (latin == 0 && others >= 2);
}

bool is_utf8_in(const CodePage& page, std::u32string_view signs) {
  std::string bytes;
  for (const char32_t sign : signs) {
    if (sign >= 0x80 && !page.contains(sign)) return false;
    bytes += sign < 0x80 ? static_cast<char>(sign) : page.at(sign);
  }
  return is_valid_utf8(bytes) && is_plausible(to_code_points(bytes));
}

}  // namespace

bool is_mojibake(std::string_view text) {
  const std::u32string signs = to_code_points(text);
  if (signs.size() == text.size()) return false;
  if (signs.find(U'\uFFFD') != std::u32string::npos) return true;
  const auto is_spoilt = [](std::u32string_view part) {
    return std::ranges::any_of(code_pages(),
                               [&](const CodePage& page) { return is_utf8_in(page, part); });
  };
  // One word of a line proves it only by the signs that Western text most often turns into.
  return is_spoilt(signs) ||
         std::ranges::any_of(signs | std::views::split(U' '), [&](const auto& letters) {
           const std::u32string_view word(letters.begin(), letters.end());
           return (word.find(U'Ã') != word.npos || word.find(U"â€") != word.npos) &&
                  is_spoilt(word);
         });
}

}  // namespace tolk
