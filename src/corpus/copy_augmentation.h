#pragma once

#include <optional>

#include "base/random.h"
#include "corpus/encoded_corpus.h"
#include "text/tokenizers.h"

namespace tolk {

struct AugmentedPair {
  Tokens source;
  Tokens target;
};

// The pair with a made-up name or number in place of a word that both sides spell alike, if there
// is one. A model cannot learn these by heart, and so learns to copy them.
std::optional<AugmentedPair> with_made_up_word(const Example& pair, const Tokenizers& tokenizers,
                                               Random& random);

}  // namespace tolk
