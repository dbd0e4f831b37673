#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "metrics/characters.h"

// Each tokenizer returns text whose tokens are what split_words finds in it.
namespace tolk::metrics {

enum class BleuTokenizer : std::uint8_t { mteval_13a, international, chinese, character, none };

// As in flags and signatures, in the order of the enumeration.
constexpr std::array<std::string_view, 5> kTokenizerNames = {"13a", "intl", "zh", "char", "none"};

inline std::string_view name_of(BleuTokenizer tokenizer) {
  return kTokenizerNames.at(static_cast<size_t>(tokenizer));
}

Text tokenize(Text text, BleuTokenizer tokenizer);

struct TercomOptions {
  bool case_sensitive = false;
  bool normalized = false;  // set punctuation and 's apart
  bool no_punctuation = false;
  bool asian_support = false;  // extends the last two to Chinese and Japanese
};

Text tokenize_tercom(Text text, const TercomOptions& options);

}  // namespace tolk::metrics
