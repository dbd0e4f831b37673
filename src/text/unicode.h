#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/byte_range.h"

namespace tolk {

bool is_valid_utf8(std::string_view text);

// Bytes that are not UTF-8 become U+FFFD.
std::u32string to_code_points(std::string_view text);
void append_utf8(std::string& text, char32_t code_point);
// Where each character of valid UTF-8 starts, and its size.
std::vector<size_t> character_offsets(std::string_view text);
// 0 for empty text.
char32_t first_character(std::string_view text);
char32_t last_character(std::string_view text);

std::string replace_all(std::string text, std::string_view from, std::string_view to);

// Soft hyphens, zero-width spaces and marks of direction. ZWJ and ZWNJ are spelling, and stay.
enum class Invisibles { drop, keep, keep_zero_width_space };

// The form in which a model sees and writes text: valid UTF-8, composed accents (NFC), on one line,
// with single spaces and none at the ends. No-break and other spaces, control characters and line
// separators all count as spaces. Unlike NFKC this keeps m², ½ and full-width punctuation as they
// are.
std::string normalize(std::string_view text, Invisibles invisibles = Invisibles::drop);

// Without invisible and control characters, but for tabs.
std::string without_controls(std::string_view text);

struct NormalizedText {
  std::string text;
  std::vector<ByteRange> origins;  // for each byte: the characters of the original that it is from

  // Where a stretch of `text` was in the original.
  ByteRange origin(ByteRange bytes) const;
};

NormalizedText normalize_with_offsets(std::string_view text,
                                      Invisibles invisibles = Invisibles::drop);

// Each letter in lower case, for comparisons.
std::string fold_case(std::string_view text);

// The same code point, unless it is a small letter.
char32_t capital_of(char32_t code_point);

bool is_capital(char32_t code_point);
// Without its accents.
char32_t base_letter(char32_t code_point);

// As ICU numbers them.
int script_of(char32_t code_point);

// Nothing but spaces of any kind and control characters.
bool is_blank(std::string_view text);

// Whether there is a letter or a digit, and so something to translate.
bool has_words(std::string_view text);
bool has_letters(std::string_view text);

// The first letter of the Unicode category: L for a letter, N, P, S and so on.
char general_category(char32_t code_point);

// Of a script that is written without spaces, as Chinese, Japanese and Thai are.
bool is_unspaced(char32_t code_point);
// A letter, digit or accent that makes one word with such a neighbour.
bool joins_word(char32_t code_point);
// An accent, or a vowel sign, that belongs to the letter before it.
bool is_combining_mark(char32_t code_point);
// Chinese and Japanese punctuation, which brings its own space.
bool is_wide_punctuation(char32_t code_point);
// A fraction, or a raised, lowered or circled digit.
bool is_number_sign(char32_t code_point);

}  // namespace tolk
