#include "text/unicode.h"

#include <unicode/uchar.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "base/error.h"

namespace tolk {
namespace {

constexpr char32_t kReplacement = 0xFFFD;
constexpr char32_t kInvalid = 0xFFFFFFFF;
constexpr char32_t kByteOrderMark = 0xFEFF;
constexpr char32_t kFirstCombiningMark = 0x300;

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

// Takes one character off the front, or one byte where that is not UTF-8.
char32_t take_code_point(std::string_view& text) {
  utf8proc_int32_t code_point = static_cast<unsigned char>(text.front());
  const utf8proc_ssize_t size =
      code_point < 0x80 ? 1 : utf8proc_iterate(bytes_of(text), std::ssize(text), &code_point);
  text.remove_prefix(std::max<utf8proc_ssize_t>(size, 1));
  return size > 0 ? static_cast<char32_t>(code_point) : kInvalid;
}

bool separates_words(char32_t code_point) {
  if (code_point < 0x7F) return code_point <= ' ';
  const auto kind = utf8proc_category(static_cast<utf8proc_int32_t>(code_point));
  return kind == UTF8PROC_CATEGORY_ZS || kind == UTF8PROC_CATEGORY_CC ||
         kind == UTF8PROC_CATEGORY_ZL || kind == UTF8PROC_CATEGORY_ZP;
}

std::string compose(std::string_view text) {
  utf8proc_uint8_t* composed = nullptr;
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE);
  const utf8proc_ssize_t size = utf8proc_map(bytes_of(text), std::ssize(text), &composed, options);
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(composed, std::free);
  if (size < 0) fail("cannot normalise text: {}", utf8proc_errmsg(size));
  return {reinterpret_cast<const char*>(composed), static_cast<size_t>(size)};
}

}  // namespace

bool is_valid_utf8(std::string_view text) {
  while (!text.empty()) {
    if (take_code_point(text) == kInvalid) return false;
  }
  return true;
}

std::u32string to_code_points(std::string_view text) {
  std::u32string code_points;
  code_points.reserve(text.size());
  while (!text.empty()) {
    const char32_t code_point = take_code_point(text);
    code_points.push_back(code_point == kInvalid ? kReplacement : code_point);
  }
  return code_points;
}

void append_utf8(std::string& text, char32_t code_point) {
  if (code_point < 0x80) return text.push_back(static_cast<char>(code_point));
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code_point), bytes.data());
  text.append(reinterpret_cast<const char*>(bytes.data()), size);
}

std::string normalize(std::string_view text) {
  std::string line;
  line.reserve(text.size());
  bool after_gap = false;
  bool may_compose = false;
  while (!text.empty()) {
    char32_t code_point = take_code_point(text);
    if (code_point == kInvalid) code_point = kReplacement;
    if (separates_words(code_point)) {
      after_gap = !line.empty();
    } else if (code_point != kByteOrderMark) {  // joined files have these in the middle
      if (std::exchange(after_gap, false)) line += ' ';
      append_utf8(line, code_point);
      may_compose |= code_point >= kFirstCombiningMark;
    }
  }
  return may_compose ? compose(line) : line;
}

std::string fold_case(std::string_view text) {
  std::string folded;
  for (const char32_t code_point : to_code_points(text)) {
    append_utf8(folded, utf8proc_tolower(static_cast<utf8proc_int32_t>(code_point)));
  }
  return folded;
}

bool is_blank(std::string_view text) {
  while (!text.empty()) {
    const char32_t code_point = take_code_point(text);
    if (code_point == kInvalid) return false;
    if (!separates_words(code_point) && code_point != kByteOrderMark) return false;
  }
  return true;
}

bool has_words(std::string_view text) {
  return std::ranges::any_of(to_code_points(text), [](char32_t code_point) {
    const char kind = utf8proc_category_string(static_cast<utf8proc_int32_t>(code_point))[0];
    return kind == 'L' || kind == 'N';
  });
}

bool is_unspaced(char32_t code_point) {
  const int kind = u_getIntPropertyValue(static_cast<UChar32>(code_point), UCHAR_LINE_BREAK);
  return kind == U_LB_IDEOGRAPHIC || kind == U_LB_CONDITIONAL_JAPANESE_STARTER ||
         kind == U_LB_COMPLEX_CONTEXT;
}

bool joins_word(char32_t code_point) {
  const char kind = utf8proc_category_string(static_cast<utf8proc_int32_t>(code_point))[0];
  return (kind == 'L' || kind == 'N' || kind == 'M') && !is_unspaced(code_point);
}

bool is_wide_punctuation(char32_t code_point) {
  const auto character = static_cast<utf8proc_int32_t>(code_point);
  return utf8proc_category_string(character)[0] == 'P' && utf8proc_charwidth(character) == 2;
}

}  // namespace tolk
