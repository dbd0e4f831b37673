#pragma once

#include "corpus/encoded_corpus.h"

namespace tolk {

// A lexical shortlist: the target tokens that a source's translation is likely to be made of.
struct Shortlist {
  Tokens frequent;      // for every source
  int width = 0;        // of a row of the next
  Tokens translations;  // [source vocabulary, width], padded with EOS

  // In any order, and with repeats.
  Tokens tokens_for(const Tokens& source) const;
};

// By IBM model 1, on an even sample of a large corpus. With a joint vocabulary, each token is also
// its own translation.
Shortlist learn_shortlist(const EncodedCorpus& corpus, const Vocabularies& vocabularies,
                          bool is_joint);

}  // namespace tolk
