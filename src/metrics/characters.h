#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Published scores come from Python, so spaces and lower case here are Python's.
namespace tolk::metrics {

using Text = std::u32string;
using TextView = std::u32string_view;

using CharacterRange = std::pair<char32_t, char32_t>;  // both ends included

inline bool is_in(std::span<const CharacterRange> ranges, char32_t c) {
  return std::ranges::any_of(ranges,
                             [c](auto range) { return range.first <= c && c <= range.second; });
}

inline bool is_space(char32_t c) {
  if (c < 0x85) return (c >= 0x1C && c <= ' ') || (c >= '\t' && c <= '\r');
  return c == 0x85 || c == 0xA0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200A) || c == 0x2028 ||
         c == 0x2029 || c == 0x202F || c == 0x205F || c == 0x3000;
}

Text lowercase(TextView text);
TextView trim_start(TextView text);
TextView trim_end(TextView text);
std::vector<TextView> split_words(TextView text);

}  // namespace tolk::metrics
