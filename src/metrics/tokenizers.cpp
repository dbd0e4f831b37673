#include "metrics/tokenizers.h"

#include <utility>
#include "text/unicode.h"

namespace tolk::metrics {
namespace {

// What sacreBLEU's zh sets apart in effect. It means to cover the ideographs from U+20000 on, but
// covers U+2001 to U+2A6D instead, and published scores depend on that.
constexpr auto kChinese = std::to_array<CharacterRange>({{0x4E00, 0x9FBB},
                                                         {0x2001, 0x2A6D},
                                                         {0x2E80, 0x2FDF},
                                                         {0x2FF0, 0x303F},
                                                         {0x3100, 0x312F},
                                                         {0x31A0, 0x31EF},
                                                         {0x3200, 0x4DB5},
                                                         {0xF900, 0xFA2D},
                                                         {0xFA30, 0xFA6A},
                                                         {0xFA70, 0xFAD9},
                                                         {0xFE10, 0xFE1F},
                                                         {0xFE30, 0xFE4F},
                                                         {0xFF00, 0xFFEF}});

constexpr auto kTercomIdeographs = std::to_array<CharacterRange>({{0x4E00, 0x9FFF},
                                                                  {0x2E80, 0x2EFF},
                                                                  {0x31C0, 0x31EF},
                                                                  {0x3200, 0x4DBF},
                                                                  {0xF900, 0xFAFF},
                                                                  {0xFE30, 0xFE4F}});

constexpr auto kTercomAsianPunctuation = std::to_array<CharacterRange>({{0x3001, 0x3002},
                                                                        {0x3008, 0x3011},
                                                                        {0x3014, 0x301F},
                                                                        {0x30FB, 0x30FB},
                                                                        {0xFF01, 0xFF02},
                                                                        {0xFF08, 0xFF09},
                                                                        {0xFF0C, 0xFF0C},
                                                                        {0xFF0E, 0xFF0E},
                                                                        {0xFF1A, 0xFF1B},
                                                                        {0xFF1F, 0xFF1F},
                                                                        {0xFF61, 0xFF65}});

// ASCII punctuation but for the four marks that occur inside words and numbers: ' , - and .
constexpr auto is_ascii_symbol = [](char32_t c) {
  return (c >= '!' && c <= '&') || (c >= '(' && c <= '+') || c == '/' || (c >= ':' && c <= '@') ||
         (c >= '[' && c <= '`') || (c >= '{' && c <= '~');
};

Text replace_all(Text text, TextView from, TextView to) {
  if (text.find(from) == Text::npos) return text;
  Text replaced;
  size_t start = 0;
  for (size_t at = 0; (at = text.find(from, start)) != Text::npos; start = at + from.size()) {
    replaced.append(text, start, at - start).append(to);
  }
  return replaced.append(text, start);
}

Text unescape_xml(Text text) {
  text = replace_all(std::move(text), U"&quot;", U"\"");
  text = replace_all(std::move(text), U"&amp;", U"&");
  text = replace_all(std::move(text), U"&lt;", U"<");
  return replace_all(std::move(text), U"&gt;", U">");
}

Text set_apart(TextView text, const auto& is_token) {
  Text spaced;
  spaced.reserve(2 * text.size());
  for (const char32_t c : text) {
    if (is_token(c)) {
      spaced.append({U' ', c, U' '});
    } else {
      spaced += c;
    }
  }
  return spaced;
}

// Sets apart one character, the first (0) or second (1), of each matching pair of neighbours.
// Pairs do not overlap, as in the regular expressions that define these tokenizers.
Text set_apart_in_pairs(TextView text, size_t which, const auto& is_pair) {
  Text spaced;
  spaced.reserve(2 * text.size());
  size_t copied = 0;
  for (size_t i = 0; i + 1 < text.size(); ++i) {
    if (!is_pair(text[i], text[i + 1])) continue;
    spaced.append(text, copied, i + which - copied).append({U' ', text[i + which], U' '});
    copied = i + which + 1;
    ++i;
  }
  spaced.append(text, copied);
  return spaced;
}

Text split_marks_outside_numbers(TextView text, const auto& is_mark, const auto& is_digit) {
  const auto follows = [&](char32_t a, char32_t b) { return is_mark(b) && !is_digit(a); };
  const auto precedes = [&](char32_t a, char32_t b) { return is_mark(a) && !is_digit(b); };
  return set_apart_in_pairs(set_apart_in_pairs(text, 1, follows), 0, precedes);
}

Text split_stops_and_dashes(TextView text) {
  const auto is_digit = [](char32_t c) { return c >= '0' && c <= '9'; };
  const auto is_stop = [](char32_t c) { return c == '.' || c == ','; };
  return set_apart_in_pairs(split_marks_outside_numbers(text, is_stop, is_digit), 1,
                            [&](char32_t a, char32_t b) { return b == '-' && is_digit(a); });
}

Text split_symbols(Text text) {
  return set_apart(U' ' + unescape_xml(std::move(text)) + U' ', is_ascii_symbol);
}

Text tokenize_international(TextView text) {
  const auto is = [](char kind) {
    return [kind](char32_t c) { return general_category(c) == kind; };
  };
  return set_apart(split_marks_outside_numbers(text, is('P'), is('N')), is('S'));
}

Text tokenize_chinese(TextView text) {
  return split_stops_and_dashes(set_apart(trim_start(text), [](char32_t c) {
    return c < 0x80 ? is_ascii_symbol(c) : is_in(kChinese, c);
  }));
}

}  // namespace

Text tokenize(Text text, BleuTokenizer tokenizer) {
  switch (tokenizer) {
    case BleuTokenizer::mteval_13a:
      return split_stops_and_dashes(split_symbols(replace_all(std::move(text), U"<skipped>", U"")));
    case BleuTokenizer::international:
      return tokenize_international(text);
    case BleuTokenizer::chinese:
      return tokenize_chinese(text);
    case BleuTokenizer::character:
      return set_apart(text, [](char32_t) { return true; });
    case BleuTokenizer::none:
      break;
  }
  return text;
}

Text tokenize_tercom(Text text, const TercomOptions& options) {
  if (!options.case_sensitive) text = lowercase(text);
  if (options.normalized) {
    text = split_stops_and_dashes(replace_all(split_symbols(std::move(text)), U"'s ", U" 's "));
  }
  if (options.normalized && options.asian_support) {
    text = set_apart(text, [](char32_t c) {
      return is_in(kTercomIdeographs, c) || is_in(kTercomAsianPunctuation, c);
    });
  }
  if (options.no_punctuation) {
    std::erase_if(text, [&](char32_t c) {
      return TextView(U".,?:;!\"()").find(c) != TextView::npos ||
             (options.asian_support && is_in(kTercomAsianPunctuation, c));
    });
  }
  std::ranges::replace_if(text, is_space, U' ');  // a second pass must see every gap as a space
  return text;
}

}  // namespace tolk::metrics
