#pragma once

#include "model/transformer.h"
#include "text/tokenizers.h"
#include "translate/segment.h"

namespace tolk {

// Gives each UNK its text. If the model has not copied just those of the source, all of its copies
// are left out, and the result `lacks_unknown`.
SpelledTokens spell_unknown(const Transformer& model, const Tokenizers& tokenizers,
                            const ModelConfig& config, const Sentence& source,
                            const Tokens& target);

}  // namespace tolk
