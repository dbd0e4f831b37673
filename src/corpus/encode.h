#pragma once

#include "corpus/encoded_corpus.h"
#include "corpus/spool.h"
#include "text/tokenizers.h"

// Text to tokens, on several threads. No result depends on their number.
namespace tolk {

struct LengthLimits {
  int min_tokens;
  int max_tokens;
  double max_ratio;
};

// Leaves out the pairs that break the limits, and returns their counts. If it `folds`, that is as
// encode_folding_punctuation() does.
Drops encode_text(const Spool& text, const Tokenizers& tokenizers, const LengthLimits& limits,
                  bool folds, int threads, CorpusWriter& into);

struct Resampling {
  double strength;
  int max_tokens;  // a side keeps its segmentation if the new one is longer
  uint64_t seed;
};

// The same pairs, each in a random segmentation.
void resample(const EncodedCorpus& corpus, const Tokenizers& tokenizers,
              const Resampling& resampling, int threads, CorpusWriter& into);

}  // namespace tolk
