#include "metrics/warnings.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <span>

#include "text/unicode.h"

namespace tolk {
namespace {

using WordHashes = std::vector<uint64_t>;

// Without case, and for a script without spaces by characters.
WordHashes hash_words(std::string_view text) {
  WordHashes words;
  bool is_in_word = false;
  for (const char32_t sign : to_code_points(text)) {
    const auto code = static_cast<UChar32>(sign);
    const bool is_letter = u_hasBinaryProperty(code, UCHAR_ALPHABETIC) != 0;
    if (is_letter && (!is_in_word || (sign > 0x7FF && is_unspaced(sign)))) words.push_back(0);
    if (is_letter) words.back() = (words.back() + u_tolower(code)) * 0x9E3779B97F4A7C15;
    is_in_word = is_letter;
  }
  return words;
}

// The most words in a row that each repeat the one some way back, if that is a loop: a short
// phrase must come three times, and a longer one twice.
size_t longest_loop(std::span<const uint64_t> words) {
  constexpr size_t kLongestPhrase = 16;
  size_t longest = 0;
  for (size_t period = 1; period <= kLongestPhrase; ++period) {
    for (size_t at = period, run = 0; at < words.size(); ++at) {
      run = words[at] == words[at - period] ? run + 1 : 0;
      if (run >= (period < 3 ? 2 * period : period)) longest = std::max(longest, run);
    }
  }
  return longest;
}

// A name or a term may well stay as it is, so this takes several words.
bool is_untranslated(WordHashes source, const WordHashes& translation) {
  if (source.size() < 3) return false;
  std::ranges::sort(source);
  const auto copied = std::ranges::count_if(
      translation, [&](uint64_t word) { return std::ranges::binary_search(source, word); });
  return 10 * copied >= 9 * std::ssize(translation);
}

}  // namespace

std::string describe(Warning warning) {
  constexpr std::array kSentences{"Its numbers differ from the source's.",
                                  "It reached the length cap, and may be cut short.",
                                  "It repeats itself.", "It seems to be untranslated.",
                                  "The place of a placeholder or a link is a guess."};
  return kSentences.at(static_cast<size_t>(warning));
}

std::vector<Warning> find_warnings(std::string_view source, std::string_view translation) {
  const WordHashes from = hash_words(source);
  const WordHashes to = hash_words(translation);
  std::vector<Warning> warnings;
  if (numbers_in(source) != numbers_in(translation)) warnings.push_back(Warning::numbers);
  if (const size_t loop = longest_loop(to); loop > 0 && loop > 2 * longest_loop(from))
    warnings.push_back(Warning::repeats);
  if (is_untranslated(from, to)) warnings.push_back(Warning::untranslated);
  return warnings;
}

std::vector<std::string> numbers_in(std::string_view text) {
  const std::u32string signs = to_code_points(text);
  const auto is_digit = [&](size_t at) {
    return at < signs.size() && u_isdigit(static_cast<UChar32>(signs[at])) != 0;
  };
  const auto parts_thousands = [&](size_t at) {
    return is_digit(at + 1) && is_digit(at + 2) && is_digit(at + 3) && !is_digit(at + 4) &&
           std::u32string_view(U",.' \u00A0\u2009\u202F’").find(signs[at]) !=
               std::u32string_view::npos;
  };
  std::vector<std::string> numbers;
  for (size_t at = 0; at < signs.size(); ++at) {
    if (!is_digit(at)) continue;
    std::string& number = numbers.emplace_back();
    for (; is_digit(at) || parts_thousands(at); ++at) {
      if (is_digit(at))
        number += static_cast<char>('0' + u_charDigitValue(static_cast<UChar32>(signs[at])));
    }
    number.erase(0, std::min(number.find_first_not_of('0'), number.size() - 1));
  }
  std::ranges::sort(numbers);
  return numbers;
}

}  // namespace tolk
