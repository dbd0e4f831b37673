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

// "split into subwords" or "tokenised", if the hypotheses look so.
std::optional<std::string_view> leftover_preprocessing(const Lines& hypotheses);

}  // namespace tolk::metrics
