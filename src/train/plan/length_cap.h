#pragma once

#include "config/options.h"
#include "corpus/encoded_corpus.h"

// The search stops only when no hypothesis could still win at the longest length allowed, so a cap
// that fits the corpus saves a third of its steps.
namespace tolk {

// Sets max_length_ratio and max_extra_tokens to let 999 of 1,000 pairs through, and a little more.
// A corpus that is too small to tell leaves them as they are.
void learn_length_cap(const EncodedCorpus& corpus, DecodingOptions& options);

// The same for fine-tuning, where the cap must still suit what the model knew.
void widen_length_cap(const EncodedCorpus& corpus, DecodingOptions& options);

}  // namespace tolk
