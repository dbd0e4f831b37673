#pragma once

#include "config/options.h"
#include "text/tokenizer.h"

namespace tolk {

// The model of a LearnedTokenizer. `lines` are normalised. A vocabulary too large for them shrinks,
// with a notice, and one too small is refused with the least size that works. Each of
// `whole_words` becomes one piece.
TokenizerFile learn_subwords(std::span<const std::string_view> lines,
                             const TokenizerOptions& options,
                             const std::vector<std::string>& whole_words = {});

}  // namespace tolk
