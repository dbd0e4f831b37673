#pragma once

#include "model/transformer.h"
#include "text/tokenizers.h"
#include "translate/segment.h"

namespace tolk {

// Pairs of a source word and a target word, counted from 0 by spaces.
using Alignment = std::vector<std::pair<int, int>>;

// Links each target word to the source word that its subwords attend to most.
Alignment align_words(const Transformer& model, const Tokenizers& tokenizers,
                      const Sentence& source, const SpelledTokens& target);

// Gives each UNK its text. If the model has not copied just those of the source, each of these goes
// beside its neighbour's translation.
SpelledTokens spell_unknown(const Transformer& model, const Tokenizers& tokenizers,
                            const ModelConfig& config, const Sentence& source,
                            const Tokens& target);

}  // namespace tolk
