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

// Leaves out the pairs that break the limits, and returns their counts. Sources start with the tag
// of their target language, if there is one, and then with BOS if they are back-translated.
Drops encode_text(const Spool& text, const Tokenizers& tokenizers, const LengthLimits& limits,
                  const DataOptions& data, int threads, CorpusWriter& into);

struct Resampling {
  double strength;
  int max_tokens;  // a side keeps its segmentation if the new one is longer
  uint64_t seed;
};

// The same pairs, each in a random segmentation.
void resample(const EncodedCorpus& corpus, const Tokenizers& tokenizers,
              const Resampling& resampling, int threads, CorpusWriter& into);

}  // namespace tolk
