#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace tolk::clean {

// One side of a pair as the cleaner compares it, in any language.
struct Words {
  std::u32string text;          // in lower case
  std::vector<uint32_t> stems;  // a hash of each word's first letters, and of each other sign

  explicit Words(std::u32string lower_case);
  static Words of(std::string_view line);
};

using WordsPair = std::array<Words, 2>;  // the source and the target

// Dice's coefficient of their character trigrams, from 0 to 1.
float spelling_overlap(const WordsPair& pair);

}  // namespace tolk::clean
