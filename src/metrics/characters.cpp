#include "metrics/characters.h"

#include <utf8proc.h>

#include <array>
#include <ranges>

namespace tolk::metrics {
namespace {

constexpr char32_t kCapitalDottedI = 0x130;
constexpr char32_t kCapitalSigma = 0x3A3;
constexpr char32_t kFinalSigma = 0x3C2;

std::string_view category(char32_t c) {
  return utf8proc_category_string(static_cast<utf8proc_int32_t>(c));
}

// Unicode's Case_Ignorable and Cased, which utf8proc does not carry.
bool is_case_ignorable(char32_t c) {
  constexpr TextView kInsideWords =
      U"'.:\u00B7\u0387\u055F\u05F4\u2018\u2019\u2024\u2027\uFE13\uFE52\uFE55\uFF07\uFF0E\uFF1A";
  const auto kind = category(c);
  return kind == "Mn" || kind == "Me" || kind == "Cf" || kind == "Lm" || kind == "Sk" ||
         kInsideWords.find(c) != TextView::npos;
}

bool is_cased(char32_t c) {
  constexpr auto kLetterLike = std::to_array<CharacterRange>({{0xAA, 0xAA},
                                                              {0xBA, 0xBA},
                                                              {0x2160, 0x217F},
                                                              {0x24B6, 0x24E9},
                                                              {0x1F130, 0x1F149},
                                                              {0x1F150, 0x1F169},
                                                              {0x1F170, 0x1F189}});
  const auto kind = category(c);
  return kind == "Lu" || kind == "Ll" || kind == "Lt" || is_in(kLetterLike, c);
}

bool starts_cased(const auto& characters) {
  const auto first = std::ranges::find_if_not(characters, is_case_ignorable);
  return first != characters.end() && is_cased(*first);
}

bool ends_word(TextView text, size_t at) {
  return starts_cased(std::views::reverse(text.substr(0, at))) &&
         !starts_cased(text.substr(at + 1));
}

}  // namespace

char general_category(char32_t c) { return category(c).front(); }

Text lowercase(TextView text) {
  Text lower;
  lower.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == kCapitalDottedI) {
      lower += U"i\u0307";
    } else if (text[i] == kCapitalSigma && ends_word(text, i)) {
      lower += kFinalSigma;
    } else {
      lower += static_cast<char32_t>(utf8proc_tolower(static_cast<utf8proc_int32_t>(text[i])));
    }
  }
  return lower;
}

TextView trim_start(TextView text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  return text;
}

TextView trim_end(TextView text) {
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<TextView> split_words(TextView text) {
  std::vector<TextView> words;
  words.reserve(text.size() / 4);
  for (text = trim_start(text); !text.empty(); text = trim_start(text)) {
    size_t size = 1;
    while (size < text.size() && !is_space(text[size])) ++size;
    words.push_back(text.substr(0, size));
    text.remove_prefix(size);
  }
  return words;
}

}  // namespace tolk::metrics
