#include "corpus/clean/noise.h"

#include <algorithm>

#include "text/unicode.h"

namespace tolk::clean {
namespace {

Words truncated(const Words& side, Random& random) {
  size_t length = std::max<size_t>(1, side.text.size() * (15 + random.below(55)) / 100);
  const size_t space = side.text.rfind(U' ', length);
  if (space != std::u32string::npos && space > 0 && random.below(4) > 0) length = space;
  return Words(side.text.substr(0, length));
}

// The corpus has no text that is known to be of a third language, so this makes some up. Names,
// which the other side has too, stay as they are.
Words respelled(const Words& side, const Words& other_side, Random& random) {
  const auto is_letter = [](char32_t sign) {
    return sign > U'9' && (joins_word(sign) || is_unspaced(sign));
  };
  std::u32string letters;
  std::ranges::copy_if(side.text, std::back_inserter(letters), is_letter);
  std::u32string text = side.text;
  const uint64_t percent = 10 + random.below(40);
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    for (end = begin; end < text.size() && is_letter(text[end]);) ++end;
    if (end - begin > 3 && other_side.text.find(text.substr(begin, end - begin)) != text.npos)
      continue;
    for (size_t i = begin; i < end; ++i) {
      if (random.below(100) < percent) text[i] = letters[random.below(letters.size())];
    }
  }
  return Words(std::move(text));
}

}  // namespace

WordsPair with_noise(WordsPair pair, const WordsPair& other, Noise noise, Random& random) {
  const size_t side = noise == Noise::short_source || noise == Noise::foreign_source ? 0 : 1;
  if (noise == Noise::misaligned) {
    pair[1] = other[1];
  } else if (noise == Noise::swapped) {
    std::swap(pair[0], pair[1]);
  } else if (noise == Noise::short_source || noise == Noise::short_target) {
    pair[side] = truncated(pair[side], random);
  } else if (noise != Noise::none) {
    const uint64_t way = random.below(4);
    pair[side] = way == 0 ? other[1 - side]
                          : respelled((way == 1 ? other : pair)[side], pair[1 - side], random);
  }
  return pair;
}

}  // namespace tolk::clean
