#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "metrics/metric.h"
#include "metrics/tokenizers.h"

// Looks at the text for what would make a score meaningless.
namespace tolk::metrics {

// zh for Chinese and char for Japanese, known by the language code (which may be empty) or else by
// the references' script. 13a for all else.
BleuTokenizer default_tokenizer(std::string_view language, std::span<const Lines> references);

// Thai, Khmer, Lao or Burmese, known likewise. They have no spaces between words either, but
// sacreBLEU has no tokenizer for them.
bool lacks_word_spaces(std::string_view language, std::span<const Lines> references);
// The default, or char for those, which it then says once.
BleuTokenizer fitting_tokenizer(std::string_view language, std::span<const Lines> references);

// "split into subwords" or "tokenised", if the hypotheses look so.
std::optional<std::string_view> leftover_preprocessing(const Lines& hypotheses);

}  // namespace tolk::metrics
