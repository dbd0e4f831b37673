#include "text/unicode.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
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

bool is_dropped(char32_t code_point, Invisibles invisibles) {
  if (code_point < 0xAD || invisibles == Invisibles::keep) return false;
  if (code_point == 0x200B) return invisibles == Invisibles::drop;
  const auto is_in = [&](char32_t first, char32_t last) {
    return code_point >= first && code_point <= last;
  };
  return code_point == 0xAD || code_point == 0x61C || is_in(0x200E, 0x200F) ||
         is_in(0x202A, 0x202E) || is_in(0x2060, 0x2064) || is_in(0x2066, 0x2069);
}

std::string compose_at_once(std::string_view text) {
  utf8proc_uint8_t* composed = nullptr;
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE);
  const utf8proc_ssize_t size = utf8proc_map(bytes_of(text), std::ssize(text), &composed, options);
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(composed, std::free);
  if (size < 0) fail("cannot normalise text: {}", utf8proc_errmsg(size));
  return {reinterpret_cast<const char*>(composed), static_cast<size_t>(size)};
}

// Ordering a letter's marks takes quadratic time, so more than any script has are taken in parts.
std::string compose(std::string_view text) {
  constexpr size_t kMostMarks = 256;
  if (text.size() < 4 * kMostMarks) return compose_at_once(text);
  std::string composed;
  size_t marks = 0;
  for (std::string_view rest = text; !rest.empty();) {
    marks = general_category(take_code_point(rest)) == 'M' ? marks + 1 : 0;
    if (marks < kMostMarks && !rest.empty()) continue;
    composed += compose_at_once(text.substr(0, text.size() - rest.size()));
    text = rest;
    marks = 0;
  }
  return composed;
}

// A letter and its accents at a time, which then share one origin.
NormalizedText compose_with_offsets(const NormalizedText& line) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* const nfc = icu::Normalizer2::getNFCInstance(status);
  if (nfc == nullptr) fail("cannot load ICU's normalisation data: {}", u_errorName(status));
  NormalizedText composed;
  ByteRange cluster;
  const auto add_cluster = [&] {
    composed.text += compose(cluster.of(line.text));
    composed.origins.resize(composed.text.size(), line.origin(cluster));
    cluster.begin = cluster.end;
  };
  for (std::string_view rest = line.text; !rest.empty();
       cluster.end = line.text.size() - rest.size()) {
    const bool starts_cluster =
        nfc->hasBoundaryBefore(static_cast<UChar32>(take_code_point(rest))) != 0;
    if (starts_cluster && cluster.end > 0) add_cluster();
  }
  add_cluster();
  return composed;
}

// All of normalize() but NFC: calls emit(code point, its origin), and returns whether NFC is
// needed.
bool clean(std::string_view text, Invisibles invisibles, const auto& emit) {
  size_t last_end = 0;  // of what was emitted
  bool after_gap = false;
  bool may_compose = false;
  for (std::string_view rest = text; !rest.empty();) {
    const size_t begin = text.size() - rest.size();
    char32_t code_point = take_code_point(rest);
    if (code_point == kInvalid) code_point = kReplacement;
    if (is_dropped(code_point, invisibles)) continue;
    if (separates_words(code_point)) {
      after_gap = last_end > 0;
    } else if (code_point != kByteOrderMark) {  // joined files have these in the middle
      if (std::exchange(after_gap, false)) emit(U' ', ByteRange{last_end, begin});
      last_end = text.size() - rest.size();
      emit(code_point, ByteRange{begin, last_end});
      may_compose |= code_point >= kFirstCombiningMark;
    }
  }
  return may_compose;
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

std::vector<size_t> character_offsets(std::string_view text) {
  std::vector<size_t> offsets;
  for (size_t i = 0; i <= text.size(); ++i) {
    if (i == text.size() || (text[i] & 0xC0) != 0x80) offsets.push_back(i);
  }
  return offsets;
}

char32_t first_character(std::string_view text) {
  const char32_t first = text.empty() ? 0 : take_code_point(text);
  return first == kInvalid ? kReplacement : first;
}

char32_t last_character(std::string_view text) {
  constexpr size_t kLongestCharacter = 4;
  if (text.empty()) return 0;
  return to_code_points(text.substr(text.size() - std::min(text.size(), kLongestCharacter))).back();
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  if (text.find(from) == std::string::npos) return text;
  std::string replaced;
  size_t done = 0;
  for (size_t at = 0; (at = text.find(from, done)) != std::string::npos; done = at + from.size())
    replaced.append(text, done, at - done).append(to);
  return replaced.append(text, done);
}

std::string normalize(std::string_view text, Invisibles invisibles) {
  std::string line;
  line.reserve(text.size());
  const bool may_compose = clean(text, invisibles, [&](char32_t code_point, ByteRange /*origin*/) {
    append_utf8(line, code_point);
  });
  return may_compose ? compose(line) : line;
}

NormalizedText normalize_with_offsets(std::string_view text, Invisibles invisibles) {
  NormalizedText line;
  line.origins.reserve(text.size());
  const bool may_compose = clean(text, invisibles, [&](char32_t code_point, ByteRange origin) {
    append_utf8(line.text, code_point);
    line.origins.resize(line.text.size(), origin);
  });
  return may_compose && compose(line.text) != line.text ? compose_with_offsets(line) : line;
}

ByteRange NormalizedText::origin(ByteRange bytes) const {
  if (bytes.begin < bytes.end) return {origins[bytes.begin].begin, origins[bytes.end - 1].end};
  if (origins.empty()) return {};
  const size_t at = bytes.begin < origins.size() ? origins[bytes.begin].begin : origins.back().end;
  return {at, at};
}

std::string fold_case(std::string_view text) {
  std::string folded;
  for (const char32_t code_point : to_code_points(text)) {
    append_utf8(folded, utf8proc_tolower(static_cast<utf8proc_int32_t>(code_point)));
  }
  return folded;
}

char32_t capital_of(char32_t code_point) {
  return static_cast<char32_t>(utf8proc_toupper(static_cast<utf8proc_int32_t>(code_point)));
}

bool is_capital(char32_t code_point) { return u_isupper(static_cast<UChar32>(code_point)) != 0; }

char32_t base_letter(char32_t code_point) {
  std::array<utf8proc_int32_t, 4> parts{};
  const auto size = utf8proc_decompose_char(static_cast<utf8proc_int32_t>(code_point), parts.data(),
                                            parts.size(), UTF8PROC_DECOMPOSE, nullptr);
  return size > 0 ? static_cast<char32_t>(parts[0]) : code_point;
}

int script_of(char32_t code_point) {
  UErrorCode status = U_ZERO_ERROR;
  return uscript_getScript(static_cast<UChar32>(code_point), &status);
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
    const char kind = general_category(code_point);
    return kind == 'L' || kind == 'N';
  });
}

bool has_letters(std::string_view text) {
  while (!text.empty()) {
    const char32_t code_point = take_code_point(text);
    if (code_point != kInvalid && general_category(code_point) == 'L') return true;
  }
  return false;
}

std::string without_controls(std::string_view text) {
  std::string kept;
  for (const char32_t code_point : to_code_points(text)) {
    const auto kind = utf8proc_category(static_cast<utf8proc_int32_t>(code_point));
    const bool is_control =
        separates_words(code_point) && code_point != '\t' && kind != UTF8PROC_CATEGORY_ZS;
    if (!is_control && code_point != kByteOrderMark && !is_dropped(code_point, Invisibles::drop))
      append_utf8(kept, code_point);
  }
  return kept;
}

bool is_unspaced(char32_t code_point) {
  const int kind = u_getIntPropertyValue(static_cast<UChar32>(code_point), UCHAR_LINE_BREAK);
  return kind == U_LB_IDEOGRAPHIC || kind == U_LB_CONDITIONAL_JAPANESE_STARTER ||
         kind == U_LB_COMPLEX_CONTEXT;
}

bool joins_word(char32_t code_point) {
  const char kind = general_category(code_point);
  return (kind == 'L' || kind == 'N' || kind == 'M') && !is_unspaced(code_point);
}

char general_category(char32_t code_point) {
  return utf8proc_category_string(static_cast<utf8proc_int32_t>(code_point))[0];
}

bool is_combining_mark(char32_t code_point) { return general_category(code_point) == 'M'; }

bool is_wide_punctuation(char32_t code_point) {
  const auto character = static_cast<utf8proc_int32_t>(code_point);
  return general_category(code_point) == 'P' && utf8proc_charwidth(character) == 2;
}

bool is_number_sign(char32_t code_point) {
  return utf8proc_category(static_cast<utf8proc_int32_t>(code_point)) == UTF8PROC_CATEGORY_NO;
}

}  // namespace tolk
