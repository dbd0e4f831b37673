#pragma once

#include "model/transformer.h"
#include "text/tokenizers.h"
#include "translate/segment.h"

namespace tolk {

// Pairs of a source word and a target word, counted from 0 by spaces.
using Alignment = std::vector<std::pair<int, int>>;

// [target tokens, source tokens], without EOS: the mean over one layer's heads.
Tensor cross_attention(const Transformer& model, const Tokens& source, const Tokens& target);

// Links each target word to the source word that its subwords attend to most.
Alignment align_words(const Transformer& model, const Tokenizers& tokenizers,
                      const Sentence& source, const SpelledTokens& target);

}  // namespace tolk
