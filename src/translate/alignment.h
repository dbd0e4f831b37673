#pragma once

#include "model/transformer.h"
#include "text/tokenizers.h"

namespace tolk {

// Pairs of a source word and a target word, counted from 0 by spaces.
using Alignment = std::vector<std::pair<int, int>>;

// Links each target word to the source word that its subwords attend to most.
Alignment align_words(const Transformer& model, const Tokenizers& tokenizers, const Tokens& source,
                      const Tokens& target);

}  // namespace tolk
